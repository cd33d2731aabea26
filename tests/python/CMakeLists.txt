set(PICKET_PYTHON_CLIENTS ${PROJECT_BINARY_DIR}/python-clients/bin/python CACHE FILEPATH
  "A Python that has the packages of scripts/test-requirements.txt")

# picket_python_test(NAME "SUBCOMMAND;OPTION..." FILE...) is skipped without that Python.
function(picket_python_test name subcommand)
  add_test(NAME python.${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND sh -c "test -x \"$0\" || exit 77; exec \"$@\"" ${PICKET_PYTHON_CLIENTS}
      $<TARGET_FILE:picket_command> ${subcommand} -- ${PICKET_PYTHON_CLIENTS} -m pytest -q -pno:cacheprovider ${ARGN})
  set(scratch ${CMAKE_CURRENT_BINARY_DIR})
  set(environment PICKET=$<TARGET_FILE:picket_command> PICKET_CACHE=off PYTHONPYCACHEPREFIX=${scratch}/bytecode
    TRITON_CACHE_DIR=${scratch}/triton TORCHINDUCTOR_CACHE_DIR=${scratch}/inductor
    TORCH_EXTENSIONS_DIR=${scratch}/extensions ${PICKET_FOREIGN_HOST_SETTINGS})
  set_tests_properties(python.${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}")
endfunction()

picket_python_test(cpu "exec;--device=cpu" test_torch.py test_triton.py test_numba.py test_activation.py)
picket_python_test(check "check;--strict" test_triton.py test_numba.py)
picket_python_test(extensions "exec;--device=cpu" test_extensions.py)
picket_python_test(findings exec test_findings.py)

# These find the package as they would a wheel's.
add_test(NAME python.api WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMAND sh -c "test -x \"$0\" || exit 77; exec \"$0\" -B -m pytest -q -pno:cacheprovider \"$@\""
    ${PICKET_PYTHON_CLIENTS} test_api.py test_option.py test_wheel.py)
set_tests_properties(python.api PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
  "PICKET=$<TARGET_FILE:picket_command>;PYTHONPATH=${PROJECT_BINARY_DIR}/lib/picket/python;${PICKET_FOREIGN_HOST_SETTINGS}")
