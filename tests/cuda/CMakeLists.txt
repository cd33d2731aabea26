picket_test(cuda-device DEVICES cpu LIBRARIES picket_llvm)
