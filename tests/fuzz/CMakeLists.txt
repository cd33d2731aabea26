add_test(NAME fuzz COMMAND ${PICKET_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/fuzz.py --seed 0 --count 16
  --devices check,cpu,cpu:1,cpu:haswell,cpu:draft,cuda)
# The summary counts each family of kernels, and the batch must have them all.
set_tests_properties(fuzz PROPERTIES SKIP_RETURN_CODE 77 FAIL_REGULAR_EXPRESSION "kernels with [^\n]*: 0"
  ENVIRONMENT "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/etc/OpenCL/vendors;${PICKET_FOREIGN_HOST_SETTINGS}")

add_test(NAME fuzz.ptx COMMAND ${PICKET_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/fuzz.py --seed 0 --count 4
  --devices cpu:ptx)
set_tests_properties(fuzz.ptx PROPERTIES ENVIRONMENT
  "PICKET_COMMAND=$<TARGET_FILE:picket_command>;OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/etc/OpenCL/vendors;${PICKET_FOREIGN_HOST_SETTINGS}")

# In the first three, lanes ask which are active where the scheduler could let some get ahead. The fourth has a branch
# whose lanes NVIDIA's assembler does not join again, and the fifth a load for one lane, whose stride is then tested.
foreach(seed 104819 200655 204763 504605 507890)
  add_test(NAME fuzz.${seed} COMMAND ${PICKET_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/fuzz.py --seed ${seed} --count 1
    --devices cpu,cuda --reduce 0)
  set_property(TEST fuzz.${seed}
    PROPERTY ENVIRONMENT OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/etc/OpenCL/vendors ${PICKET_FOREIGN_HOST_SETTINGS})
endforeach()
