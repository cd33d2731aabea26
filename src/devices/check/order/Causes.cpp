#include "devices/check/order/Causes.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>

using picket::ir::MemoryOrder;
using picket::ir::Scope;

namespace picket::check {
namespace {

struct Remedy {
  unsigned changes;
  bool barriersFenceTogether;
  std::optional<Cause> cause;
};

/// A barrier at device scope would make up for many a missing release, so repairs that have no need of one
/// that fences for its whole group come first.
constexpr std::array<Remedy, 9> remedies{{
    {NameSpaces, true, Cause::MissingFenceFlag},
    {WidenScope, false, Cause::ScopeTooNarrow},
    {AddRelease, false, Cause::MissingRelease},
    {AddAcquire, false, Cause::MissingAcquire},
    {WidenScope, true, Cause::ScopeTooNarrow},
    {AddRelease, true, Cause::MissingRelease},
    {AddAcquire, true, Cause::MissingAcquire},
    {AddRelease | AddAcquire, true, Cause::MissingRelease},
    {NameSpaces | WidenScope | AddRelease | AddAcquire, true, std::nullopt},
}};

/// Beyond this many replayed events, a launch examines only the first conflict of each race.
constexpr uint64_t replayBudget = 4'000'000;

unsigned changesFor(const Event &event, bool barriersHaveScopes) {
  bool fences = event.isBarrier() || event.kind == EventKind::Fence;
  unsigned changes = 0;
  if (fences && event.spaces != ir::OrdersBoth)
    changes |= NameSpaces;
  if ((event.isBarrier() ? barriersHaveScopes : fences || event.isAtomic()) && event.scope < Scope::Device)
    changes |= WidenScope;
  return changes | (event.writesAtomically() ? AddRelease : 0U) |
         (event.readsAtomically() && event.isResultUsed ? AddAcquire : 0U);
}

Event fenceBeside(const Event &atomic, MemoryOrder order) {
  return {.item = atomic.item,
          .kind = EventKind::Fence,
          .spaces = ir::OrdersBoth,
          .order = order,
          .scope = Scope::Device};
}

} // namespace

struct CauseFinder::Repair {
  Repair(const Remedy &remedy, const HappensBefore::Rules &rules)
      : remedy(remedy), barriersHaveScopes(rules.barriersHaveScopes) {}

  Remedy remedy;
  bool barriersHaveScopes;
  llvm::DenseMap<SiteId, unsigned> takenBack;

  unsigned changesTo(const Event &event) const {
    return changesFor(event, barriersHaveScopes) & remedy.changes & ~takenBack.lookup(event.site);
  }
};

/// Leaves out the groups and locations that the earlier access cannot have reached by then.
CauseFinder::Slice CauseFinder::sliceFor(const Conflict &conflict) {
  const Hierarchy &hierarchy = rules.hierarchy;
  llvm::DenseSet<uint64_t> groups{hierarchy.groupOf(conflict.earlier.item)};
  llvm::DenseSet<Address> locations;
  Slice slice;
  for (Time time = conflict.earlier.time; time < conflict.observedAt; ++time, ++replayed) {
    const Event &event = history.at(time);
    bool isAccess = event.isAtomic() || event.kind == EventKind::PlainStore;
    if ((isAccess && locations.contains(event.operand)) ||
        (event.kind == EventKind::CopyWait && event.operand == conflict.earlier.item))
      groups.insert(hierarchy.groupOf(event.item));
    if (!groups.contains(hierarchy.groupOf(event.item)))
      continue;
    if (event.writesAtomically())
      locations.insert(event.operand);
    slice.emplace_back(time, event);
  }
  if (!groups.contains(hierarchy.groupOf(conflict.firstObserver)))
    slice.clear();
  return slice;
}

bool CauseFinder::orders(const Repair &repair, const Slice &slice, const Conflict &conflict) {
  if (llvm::none_of(slice, [&](const auto &entry) { return repair.changesTo(entry.second) != 0; }))
    return false;
  HappensBefore::Rules repaired = rules;
  repaired.hasAcquires = repaired.hasAcquireFences = true;
  repaired.barriersFenceTogether = repair.remedy.barriersFenceTogether;
  HappensBefore order(repaired);
  for (auto [time, event] : slice) {
    unsigned changes = repair.changesTo(event);
    HappensBefore::Group &group = order.groupOf(event.item);
    if (changes & NameSpaces)
      event.spaces = ir::OrdersBoth;
    if (changes & WidenScope)
      event.scope = Scope::Device;
    if (changes & AddRelease)
      order.apply(group, fenceBeside(event, MemoryOrder::Release), time);
    order.apply(group, event, time);
    if (changes & AddAcquire)
      order.apply(group, fenceBeside(event, MemoryOrder::Acquire), time);
  }
  replayed += slice.size();
  const HappensBefore::Group &group = order.groupOf(conflict.firstObserver);
  return llvm::all_of(llvm::seq(conflict.observers), [&](unsigned index) {
    return order.isKnown(group, conflict.firstObserver + index, conflict.space, conflict.earlier);
  });
}

std::vector<Diagnosis::Step> CauseFinder::minimize(Repair repair, const Slice &slice,
                                                   const Conflict &conflict) {
  llvm::MapVector<std::pair<SiteId, unsigned>, Event> candidates;
  // The largest changes are taken back first.
  for (Change change : {AddAcquire, AddRelease, WidenScope, NameSpaces})
    for (bool barriers : {true, false})
      for (const auto &[time, event] : slice)
        if (event.isBarrier() == barriers && repair.changesTo(event) & change)
          candidates.insert({{event.site, change}, event});
  std::vector<Diagnosis::Step> steps;
  for (const auto &[candidate, event] : candidates) {
    auto [site, change] = candidate;
    repair.takenBack[site] |= change;
    if (orders(repair, slice, conflict))
      continue;
    repair.takenBack[site] &= ~change;
    steps.push_back({event, static_cast<Change>(change)});
  }
  std::ranges::sort(steps, {},
                    [](const Diagnosis::Step &step) { return std::pair(step.event.site, step.change); });
  return steps;
}

void CauseFinder::examine(const Conflict &conflict, Diagnosis &diagnosis) {
  if (diagnosis.remedy == remedies.size() || (diagnosis.examined && replayed > replayBudget))
    return;
  bool reachable =
      conflict.earlier.time >= conflict.observedAt || history.reachesBackTo(conflict.earlier.time);
  if (!reachable && !conflict.bothAtomic)
    return;
  Slice slice = reachable ? sliceFor(conflict) : Slice();
  size_t index = diagnosis.remedy;
  // Atomics whose scopes include each other need no order.
  auto needsNoOrder = [&] { return conflict.bothAtomic && remedies[index].changes == WidenScope; };
  while (index < remedies.size() && !needsNoOrder() &&
         !orders(Repair(remedies[index], rules), slice, conflict))
    ++index;
  if (diagnosis.examined && index == diagnosis.remedy)
    return;

  diagnosis = {.remedy = index, .examined = true};
  if (index < remedies.size()) {
    diagnosis.cause = remedies[index].cause;
    if (!needsNoOrder())
      diagnosis.steps = minimize(Repair(remedies[index], rules), slice, conflict);
    return;
  }
  for (const auto &[time, event] : slice)
    if (event.isBarrier() && rules.hierarchy.distance(event.item, conflict.firstObserver) <= Scope::WorkGroup)
      diagnosis.nearestBarrier = event;
}

} // namespace picket::check
