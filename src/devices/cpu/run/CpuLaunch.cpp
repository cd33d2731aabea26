#include "devices/cpu/run/CpuLaunch.h"

#include "devices/cpu/run/DistinctBuffers.h"
#include "devices/cpu/run/Failures.h"
#include "devices/cpu/run/Faults.h"
#include "devices/cpu/run/Residents.h"
#include "devices/jit/HostMemory.h"
#include "runtime/KernelFault.h"

#include <llvm/Support/FormatVariadic.h>

#include <cstring>
#include <pthread.h>

namespace picket::cpu {
namespace {

constexpr size_t scratchAlignment = 4096;
constexpr uint64_t batchesPerThread = 64;
constexpr uint64_t batchesOfDraft = 512; ///< For each thread. Better code can take over only after a batch.
constexpr uint64_t fewestBatches = 4;
constexpr uint64_t tileWidth = 32;
constexpr uint64_t tileHeight = 32;

/// Handing out a shorter batch takes a noticeable part of its time.
constexpr Pace::Duration shortestBatch(1.5F);
/// With less work, reaching other threads and moving data to their caches costs more than they save.
constexpr Pace::Duration shortestShared(5);

/// How often a launch that runs a draft looks for better code.
constexpr std::chrono::milliseconds sliceOfDraft(2);

using Clock = std::chrono::steady_clock;

/// Memory that a thread keeps for its next launch.
class ReusedMemory {
public:
  std::byte *atLeast(size_t bytes) {
    if (bytes > capacity) {
      memory = jit::allocateHostMemory(bytes + scratchAlignment);
      capacity = bytes;
    }
    return reinterpret_cast<std::byte *>(llvm::alignTo(memory->address(), scratchAlignment));
  }

private:
  std::unique_ptr<runtime::Allocation> memory;
  size_t capacity = 0;
};

struct ThreadMemory {
  ReusedMemory scratch;
  ReusedMemory arguments;
  ReusedMemory residents; ///< The scratch memory of all groups of a cooperative launch.
};

/// Not `thread_local`, which `exit` destroys before the host's exit handlers have made their last launches.
ThreadMemory &threadMemory() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void *memory) { delete static_cast<ThreadMemory *>(memory); });
    return made;
  }();
  if (!pthread_getspecific(key))
    pthread_setspecific(key, new ThreadMemory);
  return *static_cast<ThreadMemory *>(pthread_getspecific(key));
}

uint64_t unitStrides(const CpuKernel &kernel, const runtime::Launch &launch) {
  uint64_t ones = 0;
  for (uint64_t rest = kernel.strideParameters; rest; rest &= rest - 1) {
    int index = std::countr_zero(rest);
    uint64_t value = 0;
    std::memcpy(&value, launch.arguments[index].value, kernel.signature.parameters[index].size);
    ones |= uint64_t{value == 1} << index;
  }
  return ones;
}

class PreparedLaunch {
public:
  PreparedLaunch(CpuKernel &kernel, const runtime::Launch &launch, unsigned threads)
      : kernel(kernel), launch(launch), items(ir::volume(launch.globalSize)), threads(threads) {
    LaunchShape shape = kernel.shapes.choose(
        launch, threads, std::max(kernel.options.target.vectorBytes(), kernel.options.forcedWidth));
    describe(shape);
    chooseRunners();
    record.printer = &kernel.program.printFormats();
    if (launch.isCooperative)
      record.gridWorkspace = runtime::addressOf(&gridWorkspace.emplace());
    plan(shape);
  }

  void run(jit::ThreadPool &pool) {
    runSlice(pool);
    while (wasCutShort && !failed() && !shares->areTaken()) {
      chooseRunners();
      runSlice(pool);
    }
    if (!failed() && groupsOfCaller)
      kernel.pace.note(items, static_cast<float>(groupsOfCaller) / static_cast<float>(groups), timeOfCaller);
  }

  void throwIfFailed() const {
    const std::string &name = kernel.signature.sourceName;
    if (std::optional<std::string> text = describeFailedWait(static_cast<Failure>(record.failed), name))
      throw Error(ErrorKind::KernelFailed, *text);
    if (fault)
      throw runtime::KernelFault(
          runtime::KernelFault::Cause::WildAccess,
          llvm::formatv(
              "kernel '{0}' accessed memory at {1}, which it must not. `picket check` can say where", name,
              fault->address));
    if (record.failed)
      throw runtime::KernelFault::trap(record.asserted, "kernel '" + name + "' trapped");
    if (shares && !shares->areTaken())
      throw Error(ErrorKind::OutOfMemory,
                  "cannot allocate the private and local memory of kernel '" + name + "'");
  }

private:
  bool failed() { return std::atomic_ref(record.failed).load(std::memory_order_relaxed); }

  /// Runs all groups that are left, or in a draft as many as start within a short time.
  void runSlice(jit::ThreadPool &pool) {
    auto isDraft = [](const Runner *runner) { return runner && runner->facts.isDraft; };
    bool hasDraft = std::ranges::any_of(runners, isDraft);
    Clock::time_point start = hasDraft ? Clock::now() : Clock::time_point();
    bool mayStop = hasDraft && !anyRunner(&RunnerFacts::mayWait) && !launch.isCooperative;
    endOfSlice = mayStop ? std::optional(start + sliceOfDraft) : std::nullopt;
    wasCutShort = false;
    if (launch.isCooperative && anyRunner(&RunnerFacts::isResumable))
      runResident(pool);
    else
      runShares(pool);
    for (const Runner *runner : runners)
      if (isDraft(runner))
        kernel.runners.noteUse(*runner, Clock::now() - start);
  }

  bool anyRunner(bool RunnerFacts::*fact) const {
    return std::ranges::any_of(runners, [&](const Runner *runner) { return runner && runner->facts.*fact; });
  }

  void runKernelCode(llvm::function_ref<void()> code) {
    std::optional<Fault> met = runCatchingFaults(code);
    uint32_t none = 0;
    if (met && met->signal &&
        std::atomic_ref(record.failed).compare_exchange_strong(none, static_cast<uint32_t>(Failure::Trap)))
      fault = met;
  }

  void runShares(jit::ThreadPool &pool) {
    if (startsAlone)
      work(0);
    if (!failed() && !shares->areTaken()) {
      startsAlone = false;
      pool.run([this](unsigned thread) { work(thread); });
    }
    if (spareThreads)
      spareThreads->join();
  }

  void runResident(jit::ThreadPool &pool) {
    shares.reset();
    // An odd number of steps keeps the groups out of each other's cache sets.
    size_t stride = (llvm::divideCeil(bytesWithFrame(), scratchAlignment) | 1) * scratchAlignment;
    std::byte *scratch = threadMemory().residents.atLeast(groups * stride);
    std::vector<GroupScheduler> schedulers;
    schedulers.reserve(groups);
    for (uint64_t group = 0; group < groups; ++group)
      schedulers.emplace_back(runnerOf(group), record, scratch + group * stride, group);
    Residents residents(record, std::move(schedulers));
    pool.run([&](unsigned thread) {
      jit::KernelFloatingPointMode mode(kernel.traits.flushesSubnormals);
      runKernelCode([&] { residents.run(thread, threads); });
    });
  }

  void work(unsigned thread) noexcept {
    jit::KernelFloatingPointMode mode(kernel.traits.flushesSubnormals);
    try {
      std::byte *scratch = threadMemory().scratch.atLeast(bytesWithFrame());
      Clock::time_point start = Clock::now();
      uint64_t done = 0;
      runKernelCode([&] {
        shares->take(thread, [&](uint64_t first, uint64_t last) {
          if (failed())
            return false;
          runGroups(scratch, first, last);
          done += last - first;
          if (endOfSlice && Clock::now() > *endOfSlice) {
            wasCutShort = true;
            return false;
          }
          // What was expected to be short may turn out not to be.
          return !startsAlone || Clock::now() - start < 4 * shortestShared;
        });
      });
      if (thread == 0) {
        groupsOfCaller += done;
        timeOfCaller += Clock::now() - start;
      }
    } catch (const Error &) { // NOLINT(bugprone-empty-catch): threads that got their memory take the groups
    }
  }

  /// Decides which threads take the groups, and how many at a time.
  void plan(const LaunchShape &shape) {
    std::optional<Pace::Duration> expected = kernel.pace.expect(items);
    uint64_t batches = threads * (runners[0]->facts.isDraft ? batchesOfDraft : batchesPerThread);
    if (expected && kernel.shapes.favoursSmallLaunches) {
      auto affordable =
          static_cast<uint64_t>(std::min(*expected / shortestBatch, static_cast<float>(batches)));
      batches = std::max(affordable, fewestBatches);
      startsAlone = *expected < shortestShared;
    }
    if (shape.inRows)
      cutIntoTiles(shape, batches);
    groups = record.groupCount[0] * record.groupCount[1] * record.groupCount[2];

    // Groups then start in order, and a thread finishes one before it takes the next. So a group that waits
    // for an earlier one waits for a group that is running or done.
    if (anyRunner(&RunnerFacts::mayWait)) {
      shares.emplace(groups, 1, 1);
      startsAlone = groups == 1;
      if (!launch.isCooperative && groups > threads && groups <= threads * residentGroupsPerThread(threads))
        record.spareThreads = &spareThreads.emplace(record, *shares, [this] { work(threads); });
      return;
    }
    startsAlone |= groups == 1;
    // A launch that runs far off the end of a buffer should meet the guard pages before anything beyond them,
    // so threads start far apart only in one that is no larger than one that has gone well.
    bool splits = !startsAlone && kernel.pace.hasFinished(items) && kernel.shapes.usesShares;
    shares.emplace(groups, splits ? threads : 1, std::max<uint64_t>(groups / batches, 1));
  }

  /// Into about `count`, or more. They are as wide as that allows, unless the kernel gains from their height.
  void cutIntoTiles(const LaunchShape &shape, uint64_t count) {
    const RunnerFacts &facts = runners[0]->facts;
    uint64_t strip = shape.groupSize[0];
    uint64_t size = llvm::divideCeil(items, count);
    // Laps stream through memory only as far as a strip reaches.
    if (facts.pauses)
      size = std::max(size, std::min<uint64_t>(items / threads, strip));
    uint64_t width = std::min(shape.wantsTiles ? std::min(size, tileWidth) : size, record.globalSize[0]);
    if (width < record.globalSize[0])
      width = width < strip ? std::bit_floor(width) : llvm::alignDown(width, strip);
    record.tileSize[0] = llvm::alignTo(width, facts.widestVector);
    record.tileSize[1] = std::clamp<uint64_t>(size / record.tileSize[0], 1, tileHeight);
    for (unsigned d = 0; d < 2; ++d)
      record.groupCount[d] = llvm::divideCeil(record.globalSize[d], record.tileSize[d]);
  }

  void describe(const LaunchShape &shape) {
    wanted = {.enqueuedGroupSize = shape.groupSize,
              .overhangs = shape.overhangs,
              .unitStrides = unitStrides(kernel, launch),
              .laneDimension = shape.laneDimension,
              .inRows = shape.inRows,
              .distinctBuffers = kernel.traits.loops && hasDistinctBuffers(kernel.signature, launch),
              .hasLittleData = shape.hasLittleData,
              .isCooperative = launch.isCooperative && kernel.traits.seesOrder};
    record.dimensions = launch.dimensions;
    for (unsigned d = 0; d < 3; ++d) {
      size_t size = shape.groupSize[d];
      record.globalSize[d] = launch.globalSize[wanted.placeOf(d)];
      record.globalOffset[d] = launch.globalOffset[wanted.placeOf(d)];
      record.groupCount[d] = llvm::divideCeil(record.globalSize[d], shape.inRows ? 1 : size);
      wanted.hasOffset |= record.globalOffset[d] != 0;
      wanted.hasHugeIds |=
          llvm::SaturatingAdd(record.globalOffset[d], record.globalSize[d], size) > INT32_MAX;
      if (!shape.inRows && record.globalSize[d] % size != 0)
        shortDimensions |= 1U << d;
    }
  }

  void chooseRunners() {
    runners = {};
    record.scratchBytes = frameBytes = 0;
    Variant variant = wanted;
    // A group is short in a dimension if it is the last there, so a launch has up to eight sizes of group.
    for (unsigned shortIn = 0; shortIn <= shortDimensions; ++shortIn) {
      bool occurs = (shortIn & ~shortDimensions) == 0;
      for (unsigned d = 0; d < 3; ++d) {
        bool isShort = shortIn >> d & 1;
        variant.groupSize[d] =
            isShort ? record.globalSize[d] % wanted.enqueuedGroupSize[d] : wanted.enqueuedGroupSize[d];
        occurs &= isShort || wanted.inRows || variant.groupSize[d] <= record.globalSize[d];
      }
      if (!occurs)
        continue;
      if (wanted.inRows)
        variant.groupSize = {wanted.enqueuedGroupSize[0], 1, 1};
      runners[shortIn] = &kernel.runners.find(variant, launch);
      record.scratchBytes = std::max(record.scratchBytes, runners[shortIn]->facts.scratchBytes);
      frameBytes = std::max(frameBytes, runners[shortIn]->facts.frameBytes);
      if (!runners[0])
        runners[0] = runners[shortIn];
    }
    isScheduled = anyRunner(&RunnerFacts::isScheduled);
    jit::limitPrivateMemory(kernel.signature, record.scratchBytes);
    packArguments();
    record.frameOffset = llvm::alignTo(record.scratchBytes, 64);
  }

  uint64_t bytesWithFrame() const { return record.frameOffset + frameBytes; }

  uint64_t reserveLocal(size_t bytes) {
    uint64_t start = llvm::alignTo(record.scratchBytes, 256);
    record.scratchBytes = start + bytes + scratchPadding;
    return start;
  }

  void packArguments() {
    std::byte *block =
        threadMemory().arguments.atLeast(kernel.offsets.back() + 2 * scratchPadding) + scratchPadding;
    record.arguments = block;
    record.dynamicLocalOffset = reserveLocal(launch.dynamicLocalBytes);
    record.dynamicLocalBytes = launch.dynamicLocalBytes;
    for (auto [index, parameter] : llvm::enumerate(kernel.signature.parameters)) {
      const runtime::Argument &argument = launch.arguments[index];
      uint64_t pointer =
          parameter.kind == ir::ParameterKind::LocalPointer ? reserveLocal(argument.bytes) : argument.address;
      std::memcpy(block + kernel.offsets[index],
                  parameter.kind == ir::ParameterKind::Value ? argument.value : &pointer, parameter.size);
    }
  }

  const Runner &runnerOf(uint64_t group) const {
    unsigned lastIn = 0;
    for (uint64_t d = 0, rest = group; shortDimensions && d < 3; rest /= record.groupCount[d++])
      lastIn |= static_cast<unsigned>(rest % record.groupCount[d] + 1 == record.groupCount[d]) << d;
    return *runners[lastIn & shortDimensions];
  }

  PICKET_CALLS_LOADED_CODE void runGroups(std::byte *scratch, uint64_t first, uint64_t last) {
    if (isScheduled) {
      for (; first < last; ++first) {
        GroupScheduler group(runnerOf(first), record, scratch, first);
        for (unsigned turns = 1; group.advance() != GroupScheduler::Status::Finished; ++turns)
          if (turns % turnsBeforeRelaxing == 0)
            relax(&record);
      }
      return;
    }
    if (!shortDimensions)
      return runners[0]->run(&record, scratch, first, last);
    // Each row of groups is one run of the same size, and perhaps a shorter group at its end.
    while (first < last) {
      uint64_t beforeRowsLast = record.groupCount[0] - 1 - first % record.groupCount[0];
      uint64_t end = std::min(first + std::max<uint64_t>(beforeRowsLast, 1), last);
      runnerOf(first).run(&record, scratch, first, end);
      first = end;
    }
  }

  /// Kernels write it, so it has a cache line to itself.
  struct alignas(64) GridWorkspace {
    std::array<std::byte, 64> bytes;
  };

  CpuKernel &kernel;
  const runtime::Launch &launch;
  uint64_t items;
  unsigned threads;
  Variant wanted; ///< But for its `groupSize`.
  LaunchRecord record{};
  uint64_t frameBytes = 0;
  std::array<const Runner *, 8> runners{}; ///< By a bit for each dimension in which the group is short.
  unsigned shortDimensions = 0;
  uint64_t groups = 1; ///< Or tiles.
  bool startsAlone = false;
  bool isScheduled = false;
  std::optional<Shares> shares; ///< Unless all groups are resident.
  std::optional<SpareThreads> spareThreads;
  std::optional<Clock::time_point> endOfSlice;
  std::atomic<bool> wasCutShort = false;
  std::optional<Fault> fault;
  std::optional<GridWorkspace> gridWorkspace;
  // Apart from what the other threads are still reading.
  alignas(64) uint64_t groupsOfCaller = 0;
  Pace::Duration timeOfCaller{};
};

} // namespace

void runLaunch(CpuKernel &kernel, const runtime::Launch &launch, jit::ThreadPool &pool) {
  PreparedLaunch prepared(kernel, launch, pool.size());
  prepared.run(pool);
  if (!kernel.program.printFormats().empty())
    std::fflush(stdout);
  prepared.throwIfFailed();
}

} // namespace picket::cpu
