picket_test(formats DEVICES cpu cuda check)
target_compile_definitions(test-formats PRIVATE STORED_FILES="${CMAKE_CURRENT_SOURCE_DIR}")
