# LLVM and Clang are linked statically, because another OpenCL driver in the process may hold another version.
# Their own CMake packages would pull in the shared libLLVM, Polly and Z3.
set(PICKET_LLVM /usr/lib/llvm-22 CACHE PATH "The prefix of LLVM and Clang 22")

execute_process(
  COMMAND ${PICKET_LLVM}/bin/llvm-config --link-static --libfiles
    native nvptx orcjit passes irreader linker option coverage lto
    frontenddriver frontendhlsl frontendopenmp windowsdriver plugins
  OUTPUT_VARIABLE llvm_archives OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(llvm_archives)
list(FILTER llvm_archives EXCLUDE REGEX Polly)

set(clang_archives CodeGen Frontend Driver Options Parse Serialization Sema Analysis
  AnalysisLifetimeSafety APINotes Edit ASTMatchers AST Lex Basic Support)
list(TRANSFORM clang_archives REPLACE ".+" "${PICKET_LLVM}/lib/libclang\\0.a")

add_library(picket_llvm INTERFACE)
target_include_directories(picket_llvm SYSTEM INTERFACE ${PICKET_LLVM}/include)
target_link_libraries(picket_llvm INTERFACE ${clang_archives} ${llvm_archives} z zstd)
target_link_options(picket_llvm INTERFACE LINKER:--gc-sections,--as-needed)
