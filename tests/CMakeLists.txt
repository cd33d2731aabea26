set(PICKET_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python 3.11 or later that has NumPy")

include(${PROJECT_SOURCE_DIR}/cmake/Tests.cmake)
add_subdirectory(harness) # First, since the others reuse its precompiled header.
picket_add_folders(.)
