# It links no LLVM: the Clang that loads it has one.
add_library(picket-clang MODULE Captures.cpp Extraction.cpp Plugin.cpp Validation.cpp)
target_link_libraries(picket-clang PRIVATE picket_options)
target_precompile_headers(picket-clang REUSE_FROM picket_precompiled)
picket_never_sanitize(picket-clang)
