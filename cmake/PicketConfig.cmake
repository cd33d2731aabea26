include(${CMAKE_CURRENT_LIST_DIR}/PicketTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/PicketKernels.cmake)
