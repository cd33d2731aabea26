picket_component(picket_cuda ${CMAKE_DL_LIBS})
