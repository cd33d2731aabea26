#pragma once
// What every device presents itself as: the GPU that nvcc compiles for unless told otherwise.

#include "ir/Signature.h"

namespace picket::cudart {

inline constexpr int computeCapability = 75;
inline constexpr size_t maxBlockSize = 1024;
inline constexpr ir::Size3 maxBlockExtent{1024, 1024, 64};
inline constexpr ir::Size3 maxGridExtent{0x7fffffff, 0xffff, 0xffff};
inline constexpr size_t maxBlocksPerProcessor = 16;
/// A kernel that wants more must ask for it with `cudaFuncSetAttribute`.
inline constexpr size_t defaultSharedBytes = 48 << 10;

} // namespace picket::cudart
