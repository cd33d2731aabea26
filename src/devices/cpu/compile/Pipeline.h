#pragma once
#include "devices/cpu/compile/Outlining.h"
#include "devices/cpu/compile/Remarks.h"
#include "devices/cpu/compile/Variant.h"
#include "devices/jit/HostTarget.h"
#include "ir/OwnedModule.h"
#include "ir/Steps.h"

namespace picket::cpu {

struct CompileOptions {
  jit::HostTarget target;
  ir::DebugOptions debug;
  unsigned forcedWidth = 0; ///< Work-items that run together, or 0 to let the cost model choose.
  unsigned pieceSize = defaultPieceSize;
  bool makesDraft = false;

  /// From PICKET_WIDTH, PICKET_PIECE_SIZE and the debugging settings.
  static CompileOptions fromSettings(jit::HostTarget target);
};

struct GroupGeometry;
struct KernelTraits;

GroupGeometry geometryOf(const Variant &variant, const KernelTraits &traits, const CompileOptions &options);

/// What a launch must know of compiled code.
struct RunnerFacts {
  uint64_t scratchBytes = 0; ///< Before the launch's own local memory.
  uint64_t frameBytes = 0;   ///< At `LaunchRecord::frameOffset`.
  uint32_t widestVector = 1; ///< In work-items.

  bool mayWait = false; ///< A group may spin on what another writes.
  bool isDraft = false;
  bool pauses = false; ///< A group has several regions.

  // For `GroupScheduler`, as in `Regions` and `GroupGeometry`.
  bool isScheduled = false;
  bool isResumable = false;
  uint32_t firstExchange = 0;
  uint32_t items = 0;
  uint32_t paddedItems = 0;
  uint32_t subGroupSize = 0;
  uint64_t itemStateOffset = 0;
};

struct Lowered {
  ir::OwnedModule module; ///< It defines `runnerSymbol`.
  RunnerFacts facts;
  std::string lastPasses; ///< For `finishPieces`.
};

/// Takes one kernel through all of the back end's steps before code generation.
Lowered lower(const ir::KernelModule &module, const ir::Signature &signature, const Variant &variant,
              const CompileOptions &options, llvm::TargetMachine &machine, Remarks *remarks = nullptr);

/// The two halves of `lower`. The second may take the module's functions in several parts.
Lowered lowerToPieces(const ir::KernelModule &module, const ir::Signature &signature, const Variant &variant,
                      const CompileOptions &options, llvm::TargetMachine &machine,
                      Remarks *remarks = nullptr);
void finishPieces(llvm::Module &module, const std::string &passes, const CompileOptions &options,
                  llvm::TargetMachine &machine);

} // namespace picket::cpu
