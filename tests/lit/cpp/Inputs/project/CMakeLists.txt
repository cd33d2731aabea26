cmake_minimum_required(VERSION 3.20)
project(Squares CXX)

find_package(Picket 0.1 REQUIRED)
add_executable(squares squares.cpp)
picket_enable_kernels(squares)
