function(add_litmus_test name environment)
  add_test(NAME litmus.${name}
    COMMAND ${PICKET_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/litmus.py --picket $<TARGET_FILE:picket_command> ${ARGN})
  set_tests_properties(litmus.${name} PROPERTIES SKIP_RETURN_CODE 77
    ENVIRONMENT "PICKET_CACHE=off;PICKET_DEBUG=verify;PICKET_DRAFTS=never;${environment};${PICKET_FOREIGN_HOST_SETTINGS}")
endfunction()

add_litmus_test(cpu PICKET_DEVICE=cpu run)
add_litmus_test(cpu.haswell "PICKET_DEVICE=cpu;PICKET_CPU=haswell" run)
add_litmus_test(cpu.pieces "PICKET_DEVICE=cpu;PICKET_PIECE_SIZE=12" run)
add_litmus_test(cpu.draft "PICKET_DEVICE=cpu;PICKET_DRAFTS=always" run)
add_litmus_test(cuda PICKET_DEVICE=cuda run --optional)
add_litmus_test(check PICKET_DEVICE=check check)
add_test(NAME litmus.mutation
  COMMAND ${PICKET_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/mutation.py --picket $<TARGET_FILE:picket_command>)
add_test(NAME litmus.advice
  COMMAND ${PICKET_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/advice.py --picket $<TARGET_FILE:picket_command>)
add_test(NAME litmus.advice.spirv COMMAND ${PICKET_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/advice.py --through spirv
  --picket $<TARGET_FILE:picket_command>)
set_property(TEST litmus.advice.spirv PROPERTY SKIP_RETURN_CODE 77)
add_test(NAME litmus.fix
  COMMAND ${PICKET_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/fix.py --picket $<TARGET_FILE:picket_command>)
set_property(TEST litmus.mutation litmus.advice litmus.advice.spirv litmus.fix
  PROPERTY ENVIRONMENT ${PICKET_FOREIGN_HOST_SETTINGS})
foreach(form spirv bitcode ptx)
  add_litmus_test(cpu.${form} PICKET_DEVICE=cpu run --through ${form})
  add_litmus_test(check.${form} PICKET_DEVICE=check check --through ${form})
endforeach()
# No case's control flow is beyond the vectorizer: with a width given, every region is widened.
add_litmus_test(cpu.widened "PICKET_DEVICE=cpu;PICKET_WIDTH=8" run)
