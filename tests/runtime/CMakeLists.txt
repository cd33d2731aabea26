picket_test(runtime DEVICES cpu cuda check)
