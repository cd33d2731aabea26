add_test(NAME fuzz COMMAND ${PICKET_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/fuzz.py --count 12
  --devices check,cpu,cpu:1,cpu:haswell,cuda)
set_tests_properties(fuzz PROPERTIES
  ENVIRONMENT OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/etc/OpenCL/vendors SKIP_RETURN_CODE 77)
