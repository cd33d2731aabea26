# Every build compiles the targets, so that they stay in step. Only an instrumented one can run them.
add_library(picket_parser_targets OBJECT Parsers.cpp)
target_link_libraries(picket_parser_targets PRIVATE picket_subcommands)
target_precompile_headers(picket_parser_targets REUSE_FROM picket_precompiled)
if(NOT PICKET_SANITIZE MATCHES fuzzer-no-link)
  return()
endif()

add_executable(fuzz-parsers)
target_link_libraries(fuzz-parsers PRIVATE picket_parser_targets picket_subcommands picket picket_llvm stdc++)
# Clang would put the C++ library before AddressSanitizer's, which must come first.
target_link_options(fuzz-parsers PRIVATE -fsanitize=fuzzer -nostdlib++)

file(GLOB parsers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/seeds seeds/*)
foreach(parser IN LISTS parsers)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${parser})
  add_test(NAME parsers.${parser}
    COMMAND fuzz-parsers --parser=${parser} -seed=1 -runs=2000 ${parser} ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${parser})
endforeach()
