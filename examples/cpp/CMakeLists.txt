foreach(example early_exit histogram leader_share mapreduce subgroup_reduce teams_reduction)
  add_executable(example-${example} ${example}.cpp)
  picket_enable_kernels(example-${example})
  set_target_properties(example-${example} PROPERTIES
    OUTPUT_NAME ${example} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endforeach()
