#pragma once
#include "ir/KernelModule.h"

namespace picket::frontend::cpp {

/// A module with one kernel. Its first parameter is the frame, as bytes. Each of the others takes the place
/// of a pointer in the frame, so that the runtime and the checker see every view as an argument with a name.
struct TranslatedKernel {
  ir::KernelModule module;
  std::vector<size_t> pointerOffsets; ///< In the frame, for each parameter after the first.
};

/// Turns what the Clang plugin embedded into kernel IR. Throws InvalidInput for damaged bitcode or another
/// version than this Picket's, and BuildFailed with the log.
TranslatedKernel translate(uint64_t version, std::string_view bitcode, std::optional<unsigned> subGroupSize);

} // namespace picket::frontend::cpp
