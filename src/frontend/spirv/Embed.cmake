find_library(SPIRV_TOOLS_LIBRARY SPIRV-Tools REQUIRED)
target_link_libraries(picket_frontend PUBLIC ${SPIRV_TOOLS_LIBRARY})
