#pragma once

namespace llvm {
class AllocaInst;
class Function;
} // namespace llvm

namespace picket::cpu {

inline constexpr unsigned defaultPieceSize = 750;

/// Moves parts of an optimized function into internal functions of their own, which later passes can take one
/// at a time, or side by side.
///
/// A function of more than eight times `pieceSize` instructions is cut into pieces of about that size, though
/// never inside a loop that is within the same limit. With `cutsMedium`, a smaller one that has at least
/// `pieceSize` gives up about a half, if that half has loops and its call is in no inner loop.
///
/// Returns the frame through which the pieces pass values, or null if there are none.
llvm::AllocaInst *outlinePieces(llvm::Function &function, unsigned pieceSize, bool cutsMedium);

} // namespace picket::cpu
