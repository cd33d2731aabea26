#include "ir/Unrolling.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

using namespace llvm;

namespace picket::ir {
namespace {

constexpr uint64_t maxBytesInRegisters = 1024;

bool indexesPrivateArray(Instruction &access, const Loop &loop, ScalarEvolution &evolution) {
  Value *pointer = getLoadStorePointerOperand(&access);
  auto *array = pointer ? dyn_cast<AllocaInst>(getUnderlyingObject(pointer)) : nullptr;
  if (!array ||
      array->getAllocationSize(access.getDataLayout()).value_or(TypeSize::getZero()) > maxBytesInRegisters)
    return false;
  return SCEVExprContains(evolution.getSCEV(pointer), [&](const SCEV *part) {
    const auto *counter = dyn_cast<SCEVAddRecExpr>(part);
    return counter && counter->getLoop() == &loop;
  });
}

/// If every loop in it whose length is known is unrolled too.
uint64_t unrolledSize(const Loop &loop, ScalarEvolution &evolution) {
  auto sizeOf = [](const Loop &of) {
    return sum_of(map_range(of.blocks(), [](const BasicBlock *block) { return uint64_t{block->size()}; }));
  };
  uint64_t size = sizeOf(loop);
  for (const Loop *inner : loop)
    size = SaturatingAdd(size - sizeOf(*inner), unrolledSize(*inner, evolution));
  return SaturatingMultiply<uint64_t>(size, std::max(evolution.getSmallConstantTripCount(&loop), 1U));
}

struct LoopAnalyses {
  explicit LoopAnalyses(Function &function)
      : dominators(function), loops(dominators), knownFunctions(function.getParent()->getTargetTriple()),
        library(knownFunctions), assumptions(function),
        evolution(function, library, assumptions, dominators, loops) {}

  void forEachChoice(ChooseCopies choose, function_ref<void(Loop &, unsigned copies)> act) {
    SmallVector<Loop *, 4> outerFirst = loops.getLoopsInPreorder();
    for (Loop *loop : reverse(outerFirst))
      if (hasUnrollTransformation(loop) == TM_Unspecified)
        if (unsigned copies = choose(*loop, evolution))
          act(*loop, copies);
  }

  DominatorTree dominators;
  LoopInfo loops;
  TargetLibraryInfoImpl knownFunctions;
  TargetLibraryInfo library;
  AssumptionCache assumptions;
  ScalarEvolution evolution;
};

} // namespace

void requestUnrolling(Function &function, ChooseCopies choose) {
  LoopAnalyses(function).forEachChoice(choose, [&](Loop &loop, unsigned copies) {
    addStringMetadataToLoop(&loop, "llvm.loop.unroll.count", copies);
    // Without a follow-up, LLVM marks the unrolled loop as finished.
    LLVMContext &context = function.getContext();
    MDNode *followUp = MDNode::get(context, MDString::get(context, LLVMLoopUnrollFollowupUnrolled));
    loop.setLoopID(makePostTransformationMetadata(context, loop.getLoopID(), {}, followUp));
  });
}

void unrollWithExits(Function &function, ChooseCopies choose) {
  LoopAnalyses all(function);
  all.forEachChoice(choose, [&](Loop &loop, unsigned copies) {
    simplifyLoop(&loop, &all.dominators, &all.loops, &all.evolution, &all.assumptions, nullptr, false);
    formLCSSARecursively(*loop.getOutermostLoop(), all.dominators, &all.loops, &all.evolution);
    TargetTransformInfo costs(function.getDataLayout());
    UnrollLoopOptions options{.Count = copies, .Force = true};
    if (UnrollLoop(&loop, options, &all.loops, &all.evolution, &all.dominators, &all.assumptions, &costs,
                   nullptr, true) == LoopUnrollResult::PartiallyUnrolled)
      loop.setLoopAlreadyUnrolled();
  });
}

void requestUnrollingOverPrivateArrays(Function &function, unsigned maxInstructions) {
  requestUnrolling(function, [&](Loop &loop, ScalarEvolution &evolution) {
    auto indexes = [&](BasicBlock *block) {
      return any_of(*block,
                    [&](Instruction &access) { return indexesPrivateArray(access, loop, evolution); });
    };
    unsigned trips = evolution.getSmallConstantTripCount(&loop);
    return trips && unrolledSize(loop, evolution) <= maxInstructions && any_of(loop.blocks(), indexes) ? trips
                                                                                                       : 0;
  });
}

} // namespace picket::ir
