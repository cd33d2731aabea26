#pragma once
#include <map>
#include <string>
#include <vector>

namespace picket::frontend::cuda {

/// Picket's CUDA headers under "cuda/", and Clang's own under "clang/".
std::map<std::string, std::string_view> embeddedHeaders();

/// Where the installation keeps NVIDIA's CCCL and NVTX, if it has them.
std::vector<std::string> bundledHeaderFolders();

/// Where Clang's driver takes itself to be. Nothing need be there.
inline constexpr const char *driverPath = "/usr/bin/clang";

/// Holds all of Clang's own headers for the host, in `include`. It is part of the installation.
std::string resourceFolder();

/// The `clang -cc1` arguments that find Clang's embedded headers and this machine's C and C++ libraries. The
/// latter is that of the GCC in `gccFolder`, or else the newest of the installation that `g++` on the PATH
/// belongs to.
std::vector<std::string> systemHeaderArguments(const std::string &gccFolder);

} // namespace picket::frontend::cuda
