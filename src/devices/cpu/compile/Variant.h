#pragma once
#include "ir/Signature.h"

#include <compare>
#include <cstdint>
#include <tuple>

namespace picket::cpu {

/// What a kernel's code takes for granted about a launch. Each variant is compiled when it is first needed.
struct Variant {
  ir::Size3 groupSize{1, 1, 1};
  ir::Size3 enqueuedGroupSize{1, 1, 1}; ///< Larger than `groupSize` in a launch's short last groups.
  bool hasOffset = false;
  bool hasHugeIds = false;  ///< A global id may not fit an `int`.
  bool overhangs = false;   ///< The last group in x may reach past the launch. Its extra items do nothing.
  uint64_t unitStrides = 0; ///< A bit for each parameter, by its index, that multiplies an index and is 1.
  /// The kernel's dimension along which lanes lie. It has changed places with x everywhere in the back end.
  unsigned laneDimension = 0;
  /// The items of a group never meet, so the launch runs row by row, in tiles whose size is chosen at run
  /// time. `groupSize` is then a *strip* of one row, of which only a part may run. A kernel that asks about
  /// its groups sees whole ones of `enqueuedGroupSize`, which are one strip wide.
  bool inRows = false;
  bool distinctBuffers = false; ///< No two buffers overlap, unless both are declared read-only.
  bool hasLittleData = false;   ///< No buffer is large enough for each item to stream through its own part.
  bool isCooperative =
      false; ///< Its groups may wait for each other, so the runner must return to let them run.

  /// Where one of the kernel's dimensions is in the back end, and the reverse.
  unsigned placeOf(unsigned d) const { return d == laneDimension ? 0 : d == 0 ? laneDimension : d; }

  unsigned items() const { return ir::volume(groupSize); }

  /// What tells variants apart, in memory and in the cache. The binding does not compile unless it names all.
  auto fields() const {
    const auto &[size, enqueuedSize, offset, hugeIds, overhang, strides, lanes, rows, distinct, littleData,
                 cooperative] = *this;
    return std::tie(size, enqueuedSize, offset, hugeIds, overhang, strides, lanes, rows, distinct, littleData,
                    cooperative);
  }
  auto operator<=>(const Variant &other) const { return fields() <=> other.fields(); }
  bool operator==(const Variant &other) const { return fields() == other.fields(); }
};

inline constexpr size_t preferredGroupSize = 256;

/// Around each object in a thread's scratch memory, so that a vector may be read and written back whole when
/// only some of its lanes are inside the object.
inline constexpr size_t scratchPadding = 512;

class SpareThreads;

/// What compiled code reads of a launch.
struct LaunchRecord {
  uint64_t groupCount[3]; ///< Of tiles, for a variant that runs in rows.
  uint64_t tileSize[2];   ///< In x, a multiple of `RunnerFacts::widestVector`. A tile has one z.
  uint64_t globalSize[3];
  uint64_t globalOffset[3];
  uint64_t dimensions;
  uint64_t dynamicLocalOffset; ///< In scratch memory.
  uint64_t dynamicLocalBytes;
  uint64_t gridWorkspace; ///< An address, or 0 unless the launch is cooperative.
  uint64_t scratchBytes;
  const std::byte *arguments; ///< As `argumentOffsets` says. A local pointer is an offset in scratch memory.
  const void *printer;
  SpareThreads *spareThreads; ///< Null unless the launch may need them.
  uint32_t failed;            ///< A `Failure`. No further group starts, and those that wait give up.
  uint32_t asserted;          ///< A work-item has printed that an assertion failed.
  uint32_t sumsAreScattered;  ///< A thread has found that pooling atomic additions does not pay.
  /// Where a huge kernel keeps what its pieces pass on. That is behind `scratchBytes`, since it is not the
  /// group's state, and changes even in a deadlock.
  uint64_t frameOffset;
};

/// Why a launch has ended early.
enum class Failure : uint32_t {
  None,
  Trap, ///< Or a wild access.
  DifferentBarriers,
  Deadlock,
  BarrierNumber,
  BarrierCount,
  DifferentCounts,
  PhaseCount,
  PhaseUninitialized,
  NotCooperative,
  MissedGridBarrier,
  TooFewThreads,
  MatrixLanes,
};

/// Runs groups or tiles `first` up to `last` counted with x running fastest. A resumable runner takes one
/// group, and runs it from `StopSlots::nextRegion` up to a grid barrier or, if it is scheduled, for one
/// region.
using GroupRunner = void(LaunchRecord *record, std::byte *scratch, uint64_t first, uint64_t last);

/// The symbol of the `GroupRunner`, and those that it may call.
inline constexpr const char *runnerSymbol = "picket_run_groups";
inline constexpr const char *printSymbol =
    "picket_print"; ///< void(LaunchRecord *, const std::byte *, uint32_t)
inline constexpr const char *relaxSymbol = "picket_relax"; ///< void(LaunchRecord *), for a group that waits
/// void(LaunchRecord *, uint64_t *hash, const std::byte *privateMemory, ...), for a group that only waits for
/// itself. It fails the launch if scratch memory still has that hash, and otherwise stores the new one. The
/// other pieces of scratch memory follow, so that LLVM knows that they are read.
inline constexpr const char *watchSymbol = "picket_watch";
inline constexpr unsigned turnsBeforeRelaxing = 256;

/// Where each argument is in `LaunchRecord::arguments`, and then where they end.
inline std::vector<size_t> argumentOffsets(const ir::Signature &signature) {
  std::vector<size_t> offsets;
  size_t end = 0;
  for (const ir::Parameter &parameter : signature.parameters) {
    offsets.push_back((end + parameter.alignment - 1) / parameter.alignment * parameter.alignment);
    end = offsets.back() + parameter.size;
  }
  offsets.push_back(end);
  return offsets;
}

} // namespace picket::cpu
