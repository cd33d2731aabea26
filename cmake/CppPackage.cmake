# What find_package(Picket) finds, in the build tree and in an installation. A project that adds Picket as a
# subdirectory gets the same targets and the same function.

include(CMakePackageConfigHelpers)
include(${CMAKE_CURRENT_LIST_DIR}/PicketKernels.cmake)

target_include_directories(picket INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(picket INTERFACE cxx_std_20)
set_property(TARGET picket-clang PROPERTY EXPORT_NAME plugin)
add_library(Picket::picket ALIAS picket)
add_library(Picket::plugin ALIAS picket-clang)

set(package lib/cmake/Picket)
install(TARGETS picket picket-clang EXPORT Picket LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(DIRECTORY include/picket DESTINATION include)
install(EXPORT Picket NAMESPACE Picket:: FILE PicketTargets.cmake DESTINATION ${package})
export(EXPORT Picket NAMESPACE Picket:: FILE ${PROJECT_BINARY_DIR}/${package}/PicketTargets.cmake)

write_basic_package_version_file(${PROJECT_BINARY_DIR}/${package}/PicketConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
foreach(file PicketConfig.cmake PicketKernels.cmake)
  configure_file(cmake/${file} ${package}/${file} COPYONLY)
endforeach()
install(FILES cmake/PicketConfig.cmake cmake/PicketKernels.cmake
  ${PROJECT_BINARY_DIR}/${package}/PicketConfigVersion.cmake DESTINATION ${package})
