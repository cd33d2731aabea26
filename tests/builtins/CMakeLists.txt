picket_test(builtins)
