# Another Python on the path may not see Debian's NumPy.
function(picket_require_numpy result python)
  execute_process(COMMAND ${python} -c "import numpy" RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(PICKET_PYTHON python3 HINTS /usr/bin VALIDATOR picket_require_numpy REQUIRED)

picket_add_folders(.)
