# An installation has the layout of the build folder, so the command finds its files in either.
# CppPackage.cmake installs the library and its headers.

set_target_properties(picket_command PROPERTIES INSTALL_RPATH $ORIGIN/../lib BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS picket_command RUNTIME DESTINATION bin)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/picket DESTINATION lib USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(FILES docs/picket.1 DESTINATION share/man/man1)
install(FILES README.md NOTICES.md DESTINATION share/doc/picket OPTIONAL)
install(DIRECTORY docs DESTINATION share/doc/picket PATTERN *.1 EXCLUDE)

# A system need not have the SLEEF that conda-forge's packages bring.
if(PICKET_CONDA)
  file(GLOB sleef ${PICKET_SLEEF}.*)
  install(FILES ${sleef} DESTINATION lib)
  set_property(TARGET picket PROPERTY INSTALL_RPATH $ORIGIN)
endif()

# The terms of what is linked in, as its packages record them.
if(PICKET_CONDA)
  foreach(package llvmdev clangdev cli11 spirv-headers opencl-headers sleef zlib zstd-static)
    install(DIRECTORY ${PICKET_CONDA}/tools/share/terms/${package} DESTINATION share/doc/picket/notices)
  endforeach()
  # LLVM's package has the terms of these two parts only at the top of their headers.
  install(FILES ${PICKET_CONDA}/tools/include/llvm/Support/xxhash.h ${PICKET_CONDA}/tools/include/llvm/Support/ConvertUTF.h
    DESTINATION share/doc/picket/notices/llvmdev)
  install(DIRECTORY ${PICKET_CONDA}/runtimes/share/licenses/libstdc++ DESTINATION share/doc/picket/notices)
else()
  foreach(package llvm-22-dev libcli11-dev spirv-headers)
    install(FILES /usr/share/doc/${package}/copyright DESTINATION share/doc/picket/notices RENAME ${package} OPTIONAL)
  endforeach()
endif()

# The file holds the library's full path, which is known only now. Loaders look in /etc, never in /usr/etc.
install(CODE [[
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX NORMALIZE OUTPUT_VARIABLE prefix)
  string(REGEX REPLACE "^/usr/?$" "" root "${prefix}")
  set(icd "${root}/etc/OpenCL/vendors/picket.icd")
  message(STATUS "Installing: $ENV{DESTDIR}${icd}")
  file(WRITE "$ENV{DESTDIR}${icd}" "${prefix}/lib/libpicket.so\n")
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${icd}")
]])

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME picket)
set(CPACK_PACKAGE_CONTACT "The Picket project")
set(CPACK_PACKAGE_DESCRIPTION
  "Runs OpenCL C, CUDA, SPIR-V, LLVM IR and C++ kernels on CPUs and NVIDIA GPUs,\nand checks their synchronization.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, libopenblas0, ocl-icd-libopencl1")
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
include(CPack)
