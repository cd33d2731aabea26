#pragma once
// What the instrumenter tells the run-time half about a kernel. Instrumented code names sites and objects by
// their index here.

#include "ir/Model.h"
#include "ir/Signature.h"

#include <cstdint>

namespace picket::check {

/// 0 is no site.
using SiteId = uint32_t;
inline constexpr unsigned siteBits = 20;

using ObjectId = uint32_t;

struct SourceFile {
  std::string name;
  std::string path;
  std::optional<std::string> text; ///< If the module holds it.
};

/// A point in the user's source. Without debug information only `function` is known.
struct Place {
  std::string function;
  const SourceFile *file = nullptr;
  unsigned line = 0;
  unsigned column = 0;
  const Place *caller = nullptr;
};

struct ScalarType {
  unsigned bits = 0;
  bool real = false;
};

enum class SiteKind : uint8_t {
  Access,
  Branch,
  Variable, ///< The declaration of a private variable, or a read of one that lives in registers.
  Atomic,
  Fence,
  Barrier,
  Collective,
  Lockstep, ///< Where the lanes wait for each other under `--assume-lockstep`.
  Copy,
  CopyWait,
  Loop,
  Trap,
};

/// One operation of the kernel, reached through one chain of calls.
struct Site {
  SiteKind kind = SiteKind::Access;
  const Place *place = nullptr;
  std::string variable;
  bool mayHoldPadding = false; ///< A store of which some bytes or bits need not have been written.
  bool isResultUsed = false;
  bool holdsMeeting = false; ///< A loop in which work-items meet, so that its lanes go round together.
  ScalarType type;           ///< Of an atomic or collective, or the size of what a copy moves.
  ir::AtomicOp atomic{};
  ir::Who who{};
  ir::CollectiveOp collective{};
  ir::Combine combine{};
  /// Where work-items wait: the rank in program order of each loop around it, outermost first, then its own.
  std::vector<uint32_t> ranks;
  std::vector<SiteId> waitingLoops; ///< Those around an atomic that may wait for other work-items.
};

enum class ObjectKind : uint8_t {
  Arguments,       ///< The block that holds the launch's arguments.
  Buffer,          ///< What a pointer in that block points to.
  ProgramVariable, ///< In global or constant memory.
  LocalVariable,
  LocalArgument,
  DynamicLocal,
  Private,
};

/// How a kernel uses some memory.
struct Usage {
  static constexpr unsigned widestCell = 4;

  bool written = false;
  unsigned cellShift = widestCell; ///< Every access covers whole, aligned cells of `1 << cellShift` bytes.

  void add(const Usage &other) {
    written |= other.written;
    cellShift = std::min(cellShift, other.cellShift);
  }
};

/// Something that a pointer can come from.
struct Object {
  ObjectKind kind = ObjectKind::Buffer;
  std::string name;
  const Place *declared = nullptr;
  size_t bytes = 0; ///< Of a variable.
  size_t alignment = 1;
  bool isArray = false;
  bool isConstant = false;
  unsigned parameter = 0;
  size_t offset = 0;  ///< Of a buffer's pointer in the block of arguments.
  std::string symbol; ///< Of a program variable.
  unsigned slot = 0;  ///< Among the regions of its launch, group or work-item.
  Usage usage;

  bool isPrivate() const { return kind == ObjectKind::Private; }
  bool isLocal() const { return kind >= ObjectKind::LocalVariable && !isPrivate(); }
};

enum class Language : uint8_t { OpenCl, Cuda, SpirV, Llvm, Cpp };

struct KernelMap {
  ir::Signature signature;
  Language language = Language::OpenCl;
  bool unifiedSpaces = false;
  bool volatileIsAtomic = false;
  bool legacyGroupScope = false;

  std::vector<std::unique_ptr<SourceFile>> files;
  std::vector<std::unique_ptr<Place>> places;
  std::vector<Site> sites{1};
  std::vector<Object> objects;
  Usage untraced; ///< Through pointers whose object is only known at run time.

  std::vector<size_t> argumentOffsets;
  size_t argumentBytes = 0;
  size_t loopDepth = 0; ///< The most loops around a place where work-items wait.

  bool handsOver = false; ///< It has a fence, or an atomic with an order.
  bool hasAtomics = false;
  bool hasAcquires = false;      ///< Of any kind, so that a release can have an effect.
  bool hasAcquireFences = false; ///< Or barriers that act as such.
  bool hasPartialOrder = false;  ///< Copies or masked barriers, which order less than a whole sub-group.
  bool meetsInSubGroups = false;
  unsigned scopes = 0; ///< As bits, those that its atomics and fences may have.
};

} // namespace picket::check
