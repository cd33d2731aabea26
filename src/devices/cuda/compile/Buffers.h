#pragma once
#include <optional>
#include <vector>

namespace llvm {
class Function;
} // namespace llvm

namespace picket::cuda {

struct Variant;

/// A pointer to global memory that a kernel gets from its launch, and accesses.
struct BufferUse {
  unsigned parameter = 0;
  std::optional<size_t> offset; ///< Of the pointer inside a struct that is passed by value.
  bool written = false;
};

/// Traces the accesses of an inlined kernel back to its parameters. A launch checks these buffers for the
/// variant's `distinctBuffers` and `alignedBuffers`.
std::vector<BufferUse> findBufferUses(llvm::Function &kernel);

/// Tells LLVM what the variant promises about the buffers. A load from one that nobody writes during the
/// launch becomes invariant, so that it takes the read-only path (`ld.global.nc`) and may move across stores
/// and barriers. Unlike `noalias`, the promises concern pairs of plain accesses, and say nothing about
/// barriers.
void annotateBuffers(llvm::Function &kernel, const Variant &variant);

} // namespace picket::cuda
