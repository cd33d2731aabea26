include(${PROJECT_SOURCE_DIR}/cmake/Tests.cmake)
picket_add_folders(.)
