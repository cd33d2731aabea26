#include "devices/check/explain/Directives.h"

#include "devices/check/explain/Vocabulary.h"
#include "ir/Offloading.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

using llvm::formatv;
using llvm::StringRef;

namespace picket::check {
namespace {

bool liesIn(const Site &site, StringRef folder) {
  return site.point->file && StringRef(site.point->file->name).contains(folder);
}

} // namespace

bool isMeantByRuntime(const Race &race, const KernelMap &map) {
  if (!ir::isDirectiveBased(map.language))
    return false;
  auto isIn = [&](Record access, StringRef folder) { return liesIn(map.sites[access.site()], folder); };
  // The loop of an `omp atomic` starts with a plain read. For a small or a large type GCC calls a library.
  auto guesses = [&](Record read, Record update) {
    return !read.access().writes() && isIn(update, "/libatomic/");
  };
  // Every team writes libgomp's settings, with the same values, and its relaxed atomics are plain accesses.
  return race.severity == Severity::Guess || guesses(race.earlier, race.later) ||
         guesses(race.later, race.earlier) ||
         (isIn(race.earlier, "/libgomp/") && isIn(race.later, "/libgomp/"));
}

// GCC's library updates a byte by swapping the whole word around it.
bool isMeantByRuntime(const Finding &finding, const KernelMap &map) {
  return ir::isDirectiveBased(map.language) && finding.kind == Kind::UninitializedRead &&
         !finding.locations.empty() && StringRef(finding.locations.front().file).contains("/libatomic/");
}

bool isStoreOfLibgomp(SiteId site, const KernelMap &map) {
  return ir::isDirectiveBased(map.language) && liesIn(map.sites[site], "/libgomp/");
}

bool isOutlined(const SourcePoint &point) {
  StringRef name = point.function;
  return name.contains("$_omp_fn$") || name.contains("omp_outlined") || name.starts_with("__omp_offloading_");
}

std::string spellRow(const KernelMap &map, size_t row, size_t lane) {
  std::string thread = formatv("{0} {1}", map.language == Language::OpenAcc ? "worker" : "thread", row);
  return lane == 0 ? thread : formatv("lane {0} of {1}", lane, thread).str();
}

std::string adviseOnRegion(const KernelMap &map, std::string_view variable, ir::Scope distance,
                           bool isOneUpdate) {
  if (llvm::is_contained({"TeamState", "ThreadStates", "ThreadDST", "Cnt"}, variable))
    return "the variable is one of LLVM's device runtime, so the fault is probably the runtime's own";
  bool isAcc = map.language == Language::OpenAcc;
  const Vocabulary &words = vocabularyOf(map.language);
  if (distance == ir::Scope::SubGroup && ir::isRegionOfGcc(map.signature) && !isOneUpdate)
    return isAcc ? "the iterations of a 'vector' loop run at once: make them independent, or use 'seq'"
                 : "the iterations of a 'simd' loop run at once: make them independent, or remove 'simd'";
  if (isOneUpdate)
    return words.sharingAdvice;
  if (isAcc)
    return "the iterations of a parallel loop must be independent: write to another array, or use 'seq'";
  if (distance >= ir::Scope::Device)
    return "no barrier orders different teams: write to another array, use 'omp atomic' for both accesses, "
           "or "
           "split the target region in two";
  return "put 'omp barrier' between the accesses, or write to another array if they are iterations of one "
         "loop";
}

} // namespace picket::check
