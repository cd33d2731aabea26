picket_test(cuda-device DEVICES cpu)
