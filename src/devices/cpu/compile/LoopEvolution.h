#pragma once
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

namespace picket::cpu {

/// LLVM's analysis of loop counters, with all that it depends on.
struct LoopEvolution {
  explicit LoopEvolution(llvm::Function &function)
      : dominators(function), loops(dominators), noLibrary(function.getParent()->getTargetTriple()),
        library(noLibrary), assumptions(function),
        evolution(function, library, assumptions, dominators, loops) {}

  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::TargetLibraryInfoImpl noLibrary;
  llvm::TargetLibraryInfo library;
  llvm::AssumptionCache assumptions;
  llvm::ScalarEvolution evolution;
};

} // namespace picket::cpu
