#include "ir/Passes.h"

#include "support/Error.h"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>

using namespace llvm;

namespace picket::ir {
namespace {

bool parseInferSpaces(StringRef name, FunctionPassManager &passes, ArrayRef<PassBuilder::PipelineElement>) {
  unsigned flatSpace = 0;
  if (!name.consume_front("infer-spaces<") || name.consumeInteger(10, flatSpace) || name != ">")
    return false;
  passes.addPass(InferAddressSpacesPass(flatSpace));
  return true;
}

template <class Unit>
void runOn(Unit &unit, StringRef pipeline, TargetMachine *target) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager callGraph;
  ModuleAnalysisManager modules;
  PassBuilder builder(target);
  builder.registerPipelineParsingCallback(parseInferSpaces);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);

  PassManager<Unit> passes;
  if (llvm::Error error = builder.parsePassPipeline(passes, pipeline))
    internalError(toString(std::move(error)));
  if constexpr (std::is_same_v<Unit, Module>)
    passes.run(unit, modules);
  else
    passes.run(unit, functions);
}

} // namespace

void runPasses(Module &module, StringRef pipeline, TargetMachine *target) { runOn(module, pipeline, target); }

void runPasses(Function &function, StringRef pipeline, TargetMachine *target) {
  runOn(function, pipeline, target);
}

} // namespace picket::ir
