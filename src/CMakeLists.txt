picket_add_folders(.)
picket_add_folders(devices)
picket_add_folders(api)

add_library(picket SHARED NeverDestroyed.cpp devices/Devices.cpp)
get_property(components GLOBAL PROPERTY PICKET_COMPONENTS)
target_link_libraries(picket PRIVATE ${components} picket_options picket_llvm)
# Without -Bsymbolic the driver's own cl* calls would bind to the ICD loader's, and loop.
target_link_options(picket PRIVATE
  LINKER:-z,defs,-z,nodelete,-Bsymbolic,--build-id=fast LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_property(TARGET picket PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/etc/OpenCL/vendors/picket.icd CONTENT "$<TARGET_FILE:picket>\n")
