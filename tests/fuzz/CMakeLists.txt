add_test(NAME fuzz COMMAND ${PICKET_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/fuzz.py --count 12
  --devices check,cpu,cpu:1,cpu:haswell,cuda)
set_tests_properties(fuzz PROPERTIES SKIP_RETURN_CODE 77
  ENVIRONMENT "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/etc/OpenCL/vendors;${PICKET_FOREIGN_HOST_SETTINGS}")
