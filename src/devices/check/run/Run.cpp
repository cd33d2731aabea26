#include "devices/check/run/Run.h"

#include <llvm/Support/FormatVariadic.h>

#include <unistd.h>

using namespace std::chrono_literals;

namespace picket::check {
namespace {

constexpr const char *clearLine = "\r\033[K";

HappensBefore::Rules rulesFor(const KernelMap &map, const Geometry &geometry) {
  return {.hierarchy = geometry.hierarchy,
          .scopes = map.scopes,
          .unifiedSpaces = map.unifiedSpaces,
          .hasAcquires = map.hasAtomics && map.hasAcquires,
          .hasAcquireFences = map.hasAcquireFences,
          .barriersHaveScopes = map.language != Language::Cuda};
}

} // namespace

Run::Run(const Setup &setup)
    : map(setup.sources.map), options(setup.options), formats(setup.formats), isChecked(setup.isChecked),
      geometry(setup.sources.launch, setup.subGroupSize), history(setup.start, setup.events),
      order(rulesFor(map, geometry)),
      memory(setup.sources, isChecked && options.wants(Kind::DataRace), setup.start),
      races(order, history, rulesFor(map, geometry),
            (map.hasAtomics && map.hasAcquires) || map.hasPartialOrder),
      faults(*this), random(options.seed), nextCopy(geometry.firstCopy()) {}

void Run::showProgress() {
  auto now = std::chrono::steady_clock::now();
  if (now - startedAt < 2s)
    return;
  if (now - reportedAt >= 2s) {
    reportedAt = now;
    hideProgress();
    whileLong();
  }
  static const bool isTerminal = isatty(STDERR_FILENO) != 0;
  if (isTerminal ? shownAt && now - *shownAt < 200ms : now - shownAt.value_or(startedAt) < 15s)
    return;
  shownAt = now;
  std::string line = llvm::formatv("picket check: '{0}' has finished {1:N} of {2:N} groups after {3} s",
                                   llvm::StringRef(map.signature.sourceName).take_front(24), groupsDone,
                                   geometry.groupCount, (now - startedAt) / 1s);
  std::fputs((isTerminal ? clearLine + line : line + "\n").c_str(), stderr);
}

void Run::hideProgress() const {
  if (shownAt && isatty(STDERR_FILENO))
    std::fputs(clearLine, stderr);
}

} // namespace picket::check
