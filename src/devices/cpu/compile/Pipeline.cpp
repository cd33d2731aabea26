#include "devices/cpu/compile/Pipeline.h"

#include "devices/cpu/compile/AliasScopes.h"
#include "devices/cpu/compile/CarriedStrides.h"
#include "devices/cpu/compile/Draft.h"
#include "devices/cpu/compile/GroupRunner.h"
#include "devices/cpu/compile/HalfRounding.h"
#include "devices/cpu/compile/HeapCalls.h"
#include "devices/cpu/compile/IdleItems.h"
#include "devices/cpu/compile/KernelTraits.h"
#include "devices/cpu/compile/LaneSpills.h"
#include "devices/cpu/compile/Laps.h"
#include "devices/cpu/compile/LateLoads.h"
#include "devices/cpu/compile/Legalization.h"
#include "devices/cpu/compile/MatrixBatches.h"
#include "devices/cpu/compile/Meetings.h"
#include "devices/cpu/compile/MultiplyAdds.h"
#include "devices/cpu/compile/OwnMemory.h"
#include "devices/cpu/compile/PinnedIds.h"
#include "devices/cpu/compile/PooledSums.h"
#include "devices/cpu/compile/PrivateMemory.h"
#include "devices/cpu/compile/StableLoads.h"
#include "devices/cpu/compile/StagedCopies.h"
#include "devices/cpu/compile/Synchronization.h"
#include "devices/cpu/compile/WideMasks.h"
#include "devices/jit/ProgramVariables.h"
#include "ir/GroupOperations.h"
#include "ir/Inlining.h"
#include "ir/Matrices.h"
#include "ir/NativeAtomics.h"
#include "ir/Offloading.h"
#include "ir/Operations.h"
#include "ir/Optimizer.h"
#include "ir/Passes.h"
#include "ir/TexelNotes.h"
#include "support/Error.h"
#include "support/Settings.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/DebugInfo.h>

using namespace llvm;

namespace picket::cpu {
namespace {

constexpr unsigned widestVector = 64;

void reportMasks(const Regions &regions, Remarks &remarks) {
  for (const Region &region : drop_begin(regions.all)) {
    if (region.after.kind == Pause::Yield)
      remarks.add(region.location,
                  "this loop may wait for another work-item, so the others get a turn in each round");
    else if (region.after.kind == Pause::Lap)
      remarks.add(region.location,
                  "the group runs this loop a few iterations at a time, to stream through memory");
    else if (region.after.kind == Pause::Meeting)
      remarks.add(region.location, "lanes may have to meet others that are at another call");
    else if (region.after.isAtBarrier() && regions.isScheduled)
      remarks.add(region.location, "barrier needs a mask: a scheduler decides which work-items go on");
    else if (region.after.kind == Pause::Barrier && !region.isMasked)
      remarks.add(region.location, "barrier needs no mask: no work-item returns before it unless all do");
    else if (region.after.kind == Pause::Barrier)
      remarks.add(region.location, regions.takesTurns
                                       ? "barrier needs a mask: work-items take turns in a loop that waits"
                                       : "barrier needs a mask: some work-items may have returned before it");
  }
}

std::string lastPasses(const GroupGeometry &geometry, const Regions &regions) {
  // For each comparison in a loop, `indvars` looks at the conditions of all loops before it.
  constexpr size_t mostRegions = 12;
  std::string passes = regions.all.size() > mostRegions ? "widen-counters," : "loop(indvars,loop-deletion),";
  // A lone work-item has no neighbours to share a vector with, so its own loops must fill one.
  if (geometry.items() == 1)
    passes += "loop(loop-rotate,loop-idiom),loop-vectorize,slp-vectorizer,loop-unroll<O2>,pin-masked-loads,";
  return "function(" + passes + "early-cse,instcombine<no-verify-fixpoint>,adce,simplifycfg)";
}

void cutIntoPieces(Lowered &lowered, unsigned pieceSize, bool cutsMedium) {
  // A frame grows with the kernel, and can outgrow any thread's stack.
  const size_t mostOnStack = size_t{64} * pieceSize;
  Module &module = *lowered.module;
  for (Function *function : to_vector(make_pointer_range(module))) {
    AllocaInst *frame = outlinePieces(*function, pieceSize, cutsMedium);
    size_t bytes = frame ? module.getDataLayout().getTypeAllocSize(frame->getAllocatedType()) : size_t{0};
    if (bytes > mostOnStack && function == &groupLoopOf(module)) {
      moveBehindScratch(*frame);
      lowered.facts.frameBytes = bytes;
    }
  }
}

} // namespace

CompileOptions CompileOptions::fromSettings(jit::HostTarget target) {
  unsigned width = settings::number("PICKET_WIDTH", 1, widestVector).value_or(0);
  if (width && !isPowerOf2_32(width))
    throw Error(ErrorKind::InvalidArgument,
                "PICKET_WIDTH is " + std::to_string(width) + ", but must be a power of two");
  return {
      std::move(target), ir::DebugOptions::fromSettings(), width,
      static_cast<unsigned>(settings::number("PICKET_PIECE_SIZE", 8, 1 << 24).value_or(defaultPieceSize))};
}

GroupGeometry geometryOf(const Variant &variant, const KernelTraits &traits, const CompileOptions &options) {
  unsigned widest = std::max(options.target.vectorBytes(), options.forcedWidth);
  return {.size = variant.groupSize,
          .subGroupSize = traits.subGroupSize,
          .blockSize = std::max(std::min(widest, bit_ceil(variant.items())),
                                traits.seesSubGroups ? traits.subGroupSize : 1)};
}

Lowered lowerToPieces(const ir::KernelModule &source, const ir::Signature &signature, const Variant &variant,
                      const CompileOptions &options, TargetMachine &machine, Remarks *remarks) {
  Lowered lowered{.module = source.load()};
  Module &module = *lowered.module;
  const bool isDraft = options.makesDraft;
  const ir::DebugOptions debug = isDraft ? withoutOptimizations(options.debug) : options.debug;
  if (!remarks && !debug.dump) {
    StripDebugInfo(module);
    module.getContext().setDiscardValueNames(true);
  }
  if (!debug.enabled("carried-strides"))
    forbidCarriedStrides(module);

  jit::ProgramVariables::import(module);
  ir::dropTexelNotes(module);
  ir::keepOnlyKernel(module, signature.name);
  ir::inlineEverything(module);
  settleMultiplyAdds(module, options.target.hasFusedMultiplyAdd());
  Function &kernel = *module.getFunction(signature.name);
  ir::requireMatrixLanes(kernel, signature);
  roundHalvesThroughFloats(kernel, machine);
  simplifyCountedBarriers(kernel);
  ir::lowerGroupOperations(kernel);
  ir::lowerAtomicCalls(kernel);
  lowerHeapCalls(kernel);
  lowerStagedCopies(kernel);
  KernelTraits traits = traitsOf(kernel);
  GroupGeometry geometry = geometryOf(variant, traits, options);
  DISubprogram *subprogram = kernel.getSubprogram();
  std::optional<Bounds> rows;
  if (variant.inRows)
    rows = debug.enabled("guards") ? solveGuards(kernel, variant) : Bounds{};
  Function &workItem = makeWorkItemFunction(kernel, variant, geometry);
  debug.after("specializing", module);

  bool marksScopes = traits.loops && debug.enabled("alias-scopes");
  MemoryParts memory(workItem, signature, variant.distinctBuffers && debug.enabled("distinct-buffers"));
  if (marksScopes) {
    ir::runPasses(workItem, "sroa<modify-cfg>");
    markAliasScopes(workItem, memory);
  }
  // Barriers are still calls here, which is what keeps the optimizer from moving accesses across them.
  if (isDraft)
    simplifyForDraft(module);
  else
    ir::optimize(module, nullptr, {.forVectorizer = true, .unroll = debug.enabled("unroll")});
  debug.after("optimizing the work-item", module);

  // Private variables must not move before spin loops have been found, nor be reused while an item is paused.
  dropHints(workItem);
  separateMatrixRegisters(workItem);
  if (marksScopes)
    markAliasScopes(workItem, memory);
  if (debug.enabled("pooled-sums"))
    markPooledSums(workItem, memory);
  markStableLoads(workItem);
  SmallVector<Pause> pauses = lowerSynchronization(workItem, geometry, variant.isCooperative);
  if (debug.enabled("laps"))
    addLaps(workItem, geometry, pauses, variant.hasLittleData);
  size_t privateBytes =
      placePrivateVariables(workItem, geometry, !pauses.empty(), debug.enabled("interleave"));
  lowerSpaceQueries(workItem, privateBytes);
  Regions regions = cutIntoRegions(workItem, pauses, geometry, debug.enabled("recompute"));
  if (subprogram)
    regions.all.front().location = DILocation::get(module.getContext(), subprogram->getLine(), 0, subprogram);
  if (remarks)
    reportMasks(regions, *remarks);
  debug.after("cutting into regions", module);

  size_t frameEnd = privateBytes;
  auto code = map_to_vector(regions.all, [&](const Region &region) {
    if (debug.enabled("pinned-ids"))
      pinTestedIds(*region.function);
    if ((isDraft || ir::runsOnLibgomp(signature)) &&
        none_of(instructions(*region.function), ir::needsSubGroup))
      return leaveScalar(region);
    ir::runPasses(*region.function, "early-cse,adce,simplifycfg");
    if (debug.enabled("idle-items") && !(rows && rows->front()))
      markIdleItems(*region.function, regions.groupState, geometry);
    frameEnd = std::max(frameEnd, lowerMatrixOperations(*region.function, privateBytes, options.target,
                                                        options.debug.enabled("matrix-batches")));
    return vectorize(region, geometry, options.target, debug, options.forcedWidth, remarks);
  });
  StripDebugInfo(module);
  debug.after("widening", module);

  ScratchLayout scratch = buildGroupRunner(module, signature, geometry, regions, code, frameEnd, rows);
  lowered.facts = {.scratchBytes = scratch.bytes,
                   // A launch that starts on a draft keeps its tiles for the best code.
                   .widestVector = isDraft ? geometry.blockSize : widestVectorOf(code),
                   .mayWait = maySpin(pauses),
                   .isDraft = isDraft,
                   .pauses = !pauses.empty(),
                   .isScheduled = regions.isScheduled,
                   .isResumable = regions.isResumable,
                   .firstExchange = regions.firstExchange,
                   .items = geometry.items(),
                   .paddedItems = geometry.paddedItems(),
                   .subGroupSize = geometry.subGroupSize,
                   .itemStateOffset = scratch.itemState};
  for (Function &function : module) {
    unlockOwnAtomics(function);
    poolSums(function);
  }
  options.target.linkMath(module);
  settleMultiplyAdds(module, options.target.hasFusedMultiplyAdd());
  options.target.retarget(module);
  debug.after("building the loop over groups", module);
  if (isDraft) {
    ir::runPasses(module, "globaldce");
    if (debug.enabled("pieces"))
      cutIntoPieces(lowered, options.pieceSize, false);
    return lowered;
  }

  ir::runPasses(module,
                "always-inline,function(sroa<modify-cfg>,adce,early-cse<memssa>,simplifycfg,pin-masked-loads,"
                "instcombine<no-verify-fixpoint>,loop-mssa(licm<allowspeculation>)),globaldce",
                &machine);
  if (debug.enabled("late-loads"))
    for (Function &function : module)
      loadLate(function, options.target);
  // A piece no longer knows that scratch memory overlaps nothing, which a lone work-item's passes still need.
  if (debug.enabled("pieces"))
    cutIntoPieces(lowered, options.pieceSize, geometry.items() > 1);
  lowered.lastPasses = lastPasses(geometry, regions);
  debug.after("cutting into pieces", module);
  return lowered;
}

void finishPieces(Module &module, const std::string &passes, const CompileOptions &options,
                  TargetMachine &machine) {
  if (options.makesDraft)
    return;
  const ir::DebugOptions &debug = options.debug;
  ir::runPasses(module, passes, &machine);
  debug.after("optimizing the group", module);

  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    if (!options.target.hasMaskRegisters() && debug.enabled("wide-masks"))
      keepMasksWide(function, options.target.integerLanes());
    if (debug.enabled("lane-spills"))
      readLanesFromStack(function);
  }
  debug.after("preparing for code generation", module);
}

Lowered lower(const ir::KernelModule &source, const ir::Signature &signature, const Variant &variant,
              const CompileOptions &options, TargetMachine &machine, Remarks *remarks) {
  Lowered lowered = lowerToPieces(source, signature, variant, options, machine, remarks);
  finishPieces(*lowered.module, lowered.lastPasses, options, machine);
  return lowered;
}

} // namespace picket::cpu
