# One body of tests, compiled at each level of optimization.
foreach(level O0 O2 O3)
  add_library(cpp_level_${level} INTERFACE)
  target_compile_options(cpp_level_${level} INTERFACE -${level})
  picket_test(cpp-${level} DEVICES cpu cuda check SOURCES Portable.cpp LIBRARIES cpp_level_${level})
  set_property(TARGET test-cpp-${level} PROPERTY DISABLE_PRECOMPILE_HEADERS ON)
  picket_enable_kernels(test-cpp-${level})
endforeach()

picket_test(cpp-host DEVICES cpu cuda check SOURCES HostTest.cpp)
set_property(TARGET test-cpp-host PROPERTY DISABLE_PRECOMPILE_HEADERS ON)
picket_enable_kernels(test-cpp-host)
