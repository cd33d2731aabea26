file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(picket_command ${sources})
set_target_properties(picket_command PROPERTIES OUTPUT_NAME picket)
target_link_libraries(picket_command PRIVATE picket picket_options picket_llvm)
target_compile_options(picket_command PRIVATE -fPIC)
target_precompile_headers(picket_command REUSE_FROM picket_precompiled)
add_dependencies(picket_command picket_redirect picket_loader)
# CLI11 takes four times as long to compile with optimization, and runs once.
set_source_files_properties(Main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -O0)
