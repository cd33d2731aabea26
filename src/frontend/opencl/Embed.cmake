picket_embed(picket_frontend clangOpenClTypes ${PICKET_LLVM}/lib/clang/22/include/opencl-c-base.h)
picket_embed(picket_frontend clangOpenClFunctions ${PICKET_LLVM}/lib/clang/22/include/opencl-c.h)
picket_embed(picket_frontend openClPrelude ${CMAKE_CURRENT_LIST_DIR}/prelude.cl)
