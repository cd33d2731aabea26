picket_embed(picket_frontend clangOpenClHeader ${PICKET_LLVM}/lib/clang/22/include/opencl-c-base.h)
picket_embed(picket_frontend openClPrelude ${CMAKE_CURRENT_LIST_DIR}/prelude.cl)
