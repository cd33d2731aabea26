cmake_minimum_required(VERSION 3.25)
project(Picket VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "A compiler and runtime for work-group kernels")

option(PICKET_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(PICKET_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(PICKET_WERROR "Treat compiler warnings as errors" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

add_compile_options(-Wall -Wextra -Wno-missing-designated-field-initializers $<$<BOOL:${PICKET_WERROR}>:-Werror>)
add_link_options(-fuse-ld=lld)

include(cmake/Llvm.cmake)
include(cmake/Components.cmake)

add_subdirectory(src)
add_subdirectory(tools)
include(cmake/CppPackage.cmake)
include(cmake/Install.cmake)
if(PICKET_EXAMPLES)
  add_subdirectory(examples/cpp)
endif()
if(PICKET_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
