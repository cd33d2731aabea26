find_package(GTest REQUIRED GLOBAL)

add_library(picket_harness STATIC DeviceTest.cpp Main.cpp)
target_include_directories(picket_harness PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(picket_harness PUBLIC picket picket_options GTest::gmock)
# Tests spend their time in kernels, and compile several times faster like this.
target_compile_options(picket_harness PUBLIC -O0)
target_precompile_headers(picket_harness PRIVATE
  <gmock/gmock.h> <gtest/gtest.h> <algorithm> <cmath> <condition_variable> <filesystem> <fstream> <map> <mutex>
  <numeric> <random> <span> <thread> <variant>)
