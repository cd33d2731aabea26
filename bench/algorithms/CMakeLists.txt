# The peers are shared libraries, so that each is built by the compiler that suits it, for this machine.
add_executable(bench-algorithms Main.cpp)
picket_enable_kernels(bench-algorithms)

function(picket_add_peer name source)
  set(library ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/lib${name}.so)
  add_custom_command(OUTPUT ${library} DEPENDS ${source} Peers.h COMMAND_EXPAND_LISTS
    COMMAND ${ARGV2} -std=c++20 -O3 -shared ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${library} ${ARGV3})
  target_sources(bench-algorithms PRIVATE ${library})
  target_link_libraries(bench-algorithms PRIVATE ${name})
endfunction()
target_link_directories(bench-algorithms PRIVATE ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})

find_program(PICKET_GXX g++ REQUIRED)
picket_add_peer(host-peers HostPeers.cpp ${PICKET_GXX} "-fPIC;-march=native;-mprefer-vector-width=512;-fopenmp;-ltbb")

find_program(PICKET_NVCC nvcc HINTS /usr/local/cuda/bin)
set(PICKET_BENCH_GPU sm_90 CACHE STRING "The GPU that the benchmarks compile CUB for")
if(PICKET_NVCC)
  picket_add_peer(cub-peer CubPeer.cu ${PICKET_NVCC} "-Xcompiler=-fPIC;-arch=${PICKET_BENCH_GPU}")
  target_compile_definitions(bench-algorithms PRIVATE PICKET_HAS_CUB)
endif()
