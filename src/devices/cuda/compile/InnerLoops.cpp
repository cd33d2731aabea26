#include "devices/cuda/compile/InnerLoops.h"

#include "devices/cuda/compile/EarlyLoads.h"
#include "ir/Unrolling.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>

using namespace llvm;

namespace picket::cuda {
namespace {

constexpr unsigned partialInstructions = 256;
/// Without its loop, neighbouring accesses of a tile merge into wide ones.
constexpr unsigned completeInstructions = 2048;
/// Most of so large a body is the mathematical functions' code for rare arguments.
constexpr unsigned stagedInstructions = 4096;
constexpr unsigned maxCompleteTrips = 32;

bool hasInstruction(const Loop &loop, function_ref<bool(const Instruction &)> matches) {
  return any_of(loop.blocks(), [&](const BasicBlock *block) { return any_of(*block, matches); });
}

unsigned sizeOf(const Loop &loop) {
  return sum_of(map_range(loop.blocks(), [](const BasicBlock *block) { return block->size(); }));
}

unsigned partialCopies(const Loop &loop, unsigned most) {
  unsigned copies = std::min(bit_floor(partialInstructions / sizeOf(loop)), most);
  return copies > 1 ? copies : 0;
}

unsigned copiesOfPlainLoop(Loop &loop, ScalarEvolution &evolution) {
  if (!loop.isInnermost() || hasInstruction(loop, meetsOthers))
    return 0;
  unsigned trips = evolution.getSmallConstantTripCount(&loop);
  if (trips && trips <= maxCompleteTrips && trips <= completeInstructions / sizeOf(loop))
    return trips;
  if (!evolution.hasLoopInvariantBackedgeTakenCount(&loop) && !hasInstruction(loop, isInvariantLoad))
    return 0;
  return partialCopies(loop, trips ? 8 : 4);
}

/// The stages of a tree or a transform have a span that doubles or halves. As a constant it spares a
/// division.
unsigned copiesOfStages(Loop &loop, ScalarEvolution &evolution) {
  if (!loop.isInnermost() || !hasInstruction(loop, meetsOthers) || loop.getInductionVariable(evolution))
    return 0;
  unsigned trips = evolution.getSmallConstantTripCount(&loop);
  return trips <= maxCompleteTrips && trips * sizeOf(loop) <= stagedInstructions ? trips : 0;
}

/// Such loops often switch between two buffers, whose addresses are constant in each copy. Short ones are
/// left for LLVM to unroll completely.
unsigned copiesOfLoopWithBarrier(Loop &loop, ScalarEvolution &evolution) {
  bool fits = loop.isInnermost() && hasInstruction(loop, meetsOthers) &&
              evolution.getSmallConstantTripCount(&loop) > maxCompleteTrips;
  return fits ? partialCopies(loop, 4) : 0;
}

} // namespace

void unrollInnerLoops(Function &entry) {
  ir::requestUnrolling(entry, copiesOfPlainLoop);
  ir::requestUnrolling(entry, copiesOfStages);
  ir::unrollWithExits(entry, copiesOfLoopWithBarrier);
}

} // namespace picket::cuda
