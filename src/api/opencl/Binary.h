#pragma once
#include "api/opencl/Khronos.h"
#include "ir/KernelModule.h"

namespace picket::opencl {

/// What CL_PROGRAM_BINARIES gives: kernel IR, so it suits every device. `docs/opencl.md` has the format.
struct Binary {
  cl_program_binary_type type;
  ir::KernelModule module;

  std::string serialize() const;
  /// Throws CL_INVALID_BINARY.
  static Binary parse(std::string_view bytes);
};

} // namespace picket::opencl
