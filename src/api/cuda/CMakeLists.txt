picket_component(picket_cuda_api)
if(PICKET_SANITIZE)
  # A caller may pass any number for one of CUDA's enumerations, and gets an error for a wrong one.
  target_compile_options(picket_cuda_api PRIVATE -fno-sanitize=enum)
  # Its jumps pass on arguments that they do not declare, and a sanitizer's calls would overwrite them.
  set_source_files_properties(standins/Exports.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all SKIP_PRECOMPILE_HEADERS ON)
endif()
