picket_component(picket_cuda_api)
# A caller may pass any number for one of CUDA's enumerations, and gets an error for a wrong one.
if(PICKET_SANITIZE)
  target_compile_options(picket_cuda_api PRIVATE -fno-sanitize=enum)
endif()
