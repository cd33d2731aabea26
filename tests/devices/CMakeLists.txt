picket_test(devices)
