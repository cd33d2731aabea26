#include "devices/cuda/compile/Compiler.h"

#include "builtins/GpuMath.h"
#include "devices/cuda/compile/AssemblerFaults.h"
#include "devices/cuda/compile/Collectives.h"
#include "devices/cuda/compile/EarlyLoads.h"
#include "devices/cuda/compile/Entry.h"
#include "devices/cuda/compile/HostCalls.h"
#include "devices/cuda/compile/InnerLoops.h"
#include "devices/cuda/compile/LoopBounds.h"
#include "devices/cuda/compile/Matrices.h"
#include "devices/cuda/compile/NativeInstructions.h"
#include "devices/cuda/compile/Ordering.h"
#include "devices/cuda/compile/Queries.h"
#include "devices/cuda/compile/Waits.h"
#include "ir/GroupOperations.h"
#include "ir/Inlining.h"
#include "ir/Matrices.h"
#include "ir/NativeAtomics.h"
#include "ir/Operations.h"
#include "ir/Optimizer.h"
#include "ir/OwnedModule.h"
#include "ir/Passes.h"
#include "ir/Reducible.h"
#include "support/Error.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace picket::cuda {
namespace {

size_t privateBytesOf(Function &kernel) {
  size_t bytes = 0;
  for (AllocaInst *variable : ir::collect<AllocaInst>(kernel))
    bytes += variable->getAllocationSize(kernel.getDataLayout()).value_or(TypeSize::getZero());
  return bytes;
}

/// The source's name wherever PTX allows it, since profilers show it.
std::string entryName(StringRef name) {
  bool allowed = name.size() > 1 && !isDigit(name.front()) && name != "WARP_SZ" &&
                 all_of(name, [](char letter) { return isAlnum(letter) || letter == '_'; });
  return allowed ? name.str() : "kernel";
}

void linkMathematics(Function &entry) {
  Module &module = *entry.getParent();
  builtins::linkGpuMath(module);
  ir::inlineCalls(entry);
  for (Function &function : module)
    if (&function != &entry && !function.isDeclaration())
      function.deleteBody();
}

const char *stepThatLowers(ir::Operation operation) {
  using enum ir::Operation;
  switch (operation) {
  case Query:
  case SpaceOf: return "lowerQueries";
  case Barrier:
  case Fence: return "lowerBarriersAndFences";
  case Atomic: return "lowerAtomicCalls";
  case Collective: return "lowerSubGroupOperations";
  case AsyncCopy:
  case WaitCopy: return "lowerGroupOperations";
  case MatrixProduct:
  case MatrixLoad: return "lowerMatrixOperations";
  case Math: return "linkMathematics";
  case Print:
  case Trap: return "lowerReports";
  case GridBarrier: return "expandGridBarriers";
  case CountedBarrier:
  case PhaseBarrier:
  case StagedCopy:
  case CommitCopies:
  case AwaitCopies: return "lowerWaits";
  case Allocate:
  case Release: return "lowerHeapCalls";
  }
  internalError("an unknown operation");
}

/// A call that is left would become an external function of the PTX, which only a GPU's driver would notice.
void ensureAllLowered(const Module &module) {
  for (const Function &function : module)
    if (std::optional<ir::Operation> operation = ir::operationOf(function);
        operation && !function.use_empty())
      internalError(
          formatv("{0} left a call of '{1}'", stepThatLowers(*operation), function.getName()).str());
}

/// Tidies what the lowerings left. Loops are unrolled only now that their true size shows.
void finish(Function &entry, TargetMachine &machine, const ir::DebugOptions &debug) {
  auto run = [&](const std::string &passes) {
    ir::runPasses(*entry.getParent(), "function(" + passes + ",instcombine<no-verify-fixpoint>,simplifycfg)",
                  &machine);
  };
  run("sroa<modify-cfg>,infer-spaces<0>,early-cse");
  if (debug.enabled("unroll")) {
    unrollInnerLoops(entry);
    run("loop-unroll<O3;no-partial;no-runtime;no-peeling;no-profile-peeling>,sroa<modify-cfg>,infer-"
        "alignment");
  }
  if (debug.enabled("early-loads"))
    issueLoadsEarly(entry);
  reshapeForAssembler(entry);
}

} // namespace

void checkAttributes(const ir::Signature &signature) {
  unsigned lanes = signature.requiredSubGroupSize.value_or(warpSize);
  if (!is_contained({8U, 16U, 32U}, lanes))
    throw Error(ErrorKind::BuildFailed,
                formatv("error: kernel '{0}' requires sub-groups of {1}, but the sizes are 8, 16 and 32\n",
                        signature.sourceName, lanes));
}

PreparedKernel::PreparedKernel(const ir::KernelModule &program, const ir::Signature &signature,
                               const Target &target, ir::DebugOptions options)
    : subGroupSize(signature.requiredSubGroupSize.value_or(warpSize)), name(signature.name),
      debug(std::move(options)) {
  checkAttributes(signature);
  ir::OwnedModule module = program.load();
  nameVariables(*module);
  ir::keepOnlyKernel(*module, name);
  StripDebugInfo(*module);
  if (debug.enabled("native-instructions"))
    useNativeInstructions(*module, target);
  ir::inlineEverything(*module);
  Function &kernel = *module->getFunction(name);
  ir::requireMatrixLanes(kernel, signature);
  expandGridBarriers(kernel);
  ir::lowerGroupOperations(kernel);
  ir::lowerAtomicCalls(kernel);
  // Pointers that pass through structs and private variables must be plain values to be traced.
  ir::runPasses(*module, "function(infer-spaces<4>,sroa<modify-cfg>,early-cse)");
  debug.after("preparing", *module);

  buffers = findBufferUses(kernel);
  if (debug.enabled("steady-bounds"))
    loopBounds = findLoopBounds(kernel);
  if (debug.enabled("lane-dimension"))
    strides = AccessStrides(kernel);
  localBytes = ir::readSignature(kernel).staticLocalBytes;
  privateBytes = privateBytesOf(kernel);
  needsVariables = usesSharedVariables(*module);
  raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(*module, stream);
}

CompiledKernel PreparedKernel::compile(Variant variant, const Target &target,
                                       const VariableAddresses &addresses, std::string *finalIr) const {
  if (!debug.enabled("group-size"))
    variant.groupSize.reset();
  variant.wideIds |= !debug.enabled("narrow-ids");
  variant.distinctBuffers &= debug.enabled("distinct-buffers");
  variant.alignedBuffers &= debug.enabled("aligned-buffers");

  ir::OwnedModule module = ir::parseBitcode(bitcode);
  std::unique_ptr<TargetMachine> machine = target.createMachine();
  for (auto [parameter, value] : variant.knownArguments) {
    Argument *argument = module->getFunction(name)->getArg(parameter);
    argument->replaceAllUsesWith(ConstantInt::get(argument->getType(), value, false, true));
  }
  exchangeWithX(*module->getFunction(name), variant.laneDimension);
  annotateBuffers(*module->getFunction(name), variant);
  retarget(*module, *machine);
  Function &entry = makeEntry(*module->getFunction(name));
  boundGroupSize(entry, variant);
  ThreadLayout layout = layOutThreads(entry, variant, subGroupSize);
  lowerQueries(entry, layout);
  CompiledKernel compiled{.needsMailbox = lowerHostCalls(entry)};
  debug.after("making the entry", *module);

  // Mathematics and synchronization are still abstract calls here, which the optimizer understands best.
  ir::optimize(*module, machine.get(), {.flatSpace = 0, .unroll = debug.enabled("unroll")});
  debug.after("optimizing", *module);

  // Lanes that come into a loop by different entries may be an iteration apart once it has a single one.
  bool warpsStayAligned = ir::isReducible(entry) && !mayStayParted(entry);
  requireInstructions(entry, target);
  fenceBarriers(entry);
  lowerSubGroupOperations(entry, layout, target);
  lowerMatrixOperations(entry, target);
  lowerBarriersAndFences(entry, warpsStayAligned);
  lowerWaits(entry, target, warpsStayAligned);
  lowerAtomics(entry);
  lowerHeapCalls(entry);
  dismissSurplusThreads(entry, layout);
  debug.after("lowering synchronization", *module);

  linkMathematics(entry);
  compiled.ownDynamicLocalBytes = placeLocalVariables(entry);
  bindVariables(*module, addresses);
  entry.setName(entryName(name));
  compiled.entryName = entry.getName();
  finish(entry, *machine, debug);
  debug.after("finishing", *module);
  ensureAllLowered(*module);

  if (finalIr)
    raw_string_ostream(*finalIr) << *module;
  compiled.ptx = emitPtx(*module, *machine);
  return compiled;
}

} // namespace picket::cuda
