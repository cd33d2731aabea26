#include "ir/Passes.h"

#include "support/Error.h"

#include <llvm/Passes/PassBuilder.h>

using namespace llvm;

namespace picket::ir {

void runPasses(Module &module, StringRef pipeline, TargetMachine *target) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager callGraph;
  ModuleAnalysisManager modules;
  PassBuilder builder(target);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);

  ModulePassManager passes;
  if (llvm::Error error = builder.parsePassPipeline(passes, pipeline))
    internalError(toString(std::move(error)));
  passes.run(module, modules);
}

} // namespace picket::ir
