picket_test(opencl DEVICES cpu cuda check)
