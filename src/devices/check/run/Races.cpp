#include "devices/check/run/Races.h"

#include <bit>

using picket::ir::Scope;

namespace picket::check {
namespace {

/// The most accesses of one class that a cell remembers, and the most memory for all of global memory's.
constexpr size_t mostPeers = 2048;
constexpr size_t mostCrowdedBytes = size_t{256} << 20;

bool conflict(AccessClass left, AccessClass right, Scope distance) {
  return (left.writes() || right.writes()) && distance > std::min(left.scope(), right.scope());
}

Severity severityOf(const Access &access, Address cell, Record old, Scope distance) {
  if (old.access() == AccessClass::Write && access.value &&
      std::memcmp(reinterpret_cast<void *>(cell), access.value + (cell - access.address),
                  size_t{1} << access.region->shadow->cellShift) == 0)
    return Severity::SameValue;
  auto spans = [&](AccessClass one) { return one.isLegacy() || one.scope() >= distance; };
  return spans(old.access()) && spans(access.record.access()) ? Severity::LegacyScope : Severity::Error;
}

} // namespace

bool Races::isKnown(const Access &access, Record old) const {
  if (old.time() < access.region->shadow->since || old.item() == access.record.item())
    return true;
  if (old.time() < access.observedUntil && old.access().kind() == AccessClass::AtomicWrite)
    return true;
  if (!access.copy)
    return order.isKnown(*access.group->order, access.record.item(), access.space(), old.epoch());
  // What the group had settled at the first call, it had settled at all of them.
  const AsyncCopy::Call &first = access.copy->calls.front();
  if (old.time() < first.views[access.space()].group &&
      hierarchy.distance(old.item(), first.item) <= Scope::WorkGroup)
    return true;
  return llvm::all_of(access.copy->calls, [&](const AsyncCopy::Call &call) {
    return order.isKnown(call.views[access.space()], call.item, old.epoch());
  });
}

/// Whether one barrier of the accessor's group has ordered them all.
bool Races::areSettled(const Access &access, const Peers &peers) const {
  Record newest = peers.records.back();
  return std::max(peers.spread, hierarchy.distance(newest.item(), access.record.item())) <=
             Scope::WorkGroup &&
         newest.time() < access.group->order->settled[access.space()];
}

/// True for a race that says all there is to say about its cell.
bool Races::compare(const Access &access, Address cell, Record old) {
  Scope distance = hierarchy.distance(old.item(), access.record.item());
  if (!conflict(access.record.access(), old.access(), distance) || isKnown(access, old))
    return false;
  report(access, cell, old);
  return distance > Scope::SubGroup;
}

/// True if one of them is an atomic write.
bool Races::compareOthers(const Access &access, Address cell, RecordPair &pair) {
  const Shadow &shadow = *access.region->shadow;
  if (pair[0].time() < shadow.since)
    return false;
  if (pair[0].access() != crowdMark) {
    for (Record old : pair)
      compare(access, cell, old);
    return pair[0].access().writes();
  }
  bool written = false;
  for (const Peers &peers : shadow.crowds->all[pair[0].item()]) {
    Record newest = peers.records.back();
    written |= newest.access().writes();
    Scope farthest = std::max(peers.spread, hierarchy.distance(newest.item(), access.record.item()));
    if (!conflict(access.record.access(), newest.access(), farthest) || areSettled(access, peers))
      continue;
    for (Record old : peers.records)
      if (compare(access, cell, old))
        break;
  }
  return written;
}

bool Races::check(const Access &access) {
  const Shadow &shadow = *access.region->shadow;
  bool replacesAtomic = false;
  for (Address cell = access.address; cell < access.address + access.bytes; cell += 1U << shadow.cellShift) {
    size_t index = (cell >> shadow.cellShift) - shadow.firstCell;
    RecordPair &pair = shadow.others[index];
    compare(access, cell, shadow.writes[index]);
    bool isAtomic = compareOthers(access, cell, pair);
    if (access.record.access() != AccessClass::Write) {
      admit(access, pair);
      continue;
    }
    replacesAtomic |= isAtomic;
    // A write that races with the same value is only a warning, so it has to stay for what follows.
    RecordPair rivals{};
    for (Record old : {pair[0], std::exchange(shadow.writes[index], access.record)})
      if (old.access() == AccessClass::Write && !isKnown(access, old) && rivals[0].time() == 0 &&
          severityOf(access, cell, old, Scope::Device) == Severity::SameValue)
        rivals[0] = old;
    if (pair[0].time() < shadow.since && rivals[0].time() == 0)
      continue;
    if (pair[0].time() >= shadow.since && pair[0].access() == crowdMark)
      shadow.crowds->vacant.push_back(pair[0].item());
    pair = rivals;
  }
  return replacesAtomic;
}

void Races::admit(const Access &access, RecordPair &pair) {
  const Shadow &shadow = *access.region->shadow;
  Record record = access.record;
  if (pair[0].time() < shadow.since) {
    pair = {record};
    return;
  }
  if (pair[0].access() == record.access()) {
    for (Record &old : pair)
      if (isKnown(access, old)) {
        old = record;
        return;
      }
    if (!keepsAll || (access.space() == Global && crowdedBytes > mostCrowdedBytes))
      return keepFarthest(pair[0], pair[1], record);
  }
  if (pair[0].access() != crowdMark)
    startCrowd(access, pair);
  auto &crowd = shadow.crowds->all[pair[0].item()];
  auto *own =
      llvm::find_if(crowd, [&](const Peers &peers) { return peers.records[0].access() == record.access(); });
  if (own == crowd.end())
    crowd.push_back({.records = {record}});
  else
    admit(access, *own);
}

void Races::startCrowd(const Access &access, RecordPair &pair) {
  const Shadow &shadow = *access.region->shadow;
  Crowds &crowds = *shadow.crowds;
  if (crowds.vacant.empty()) {
    crowds.vacant.push_back(crowds.all.size());
    crowds.all.emplace_back();
    crowdedBytes += access.space() == Global ? 2 * sizeof crowds.all.front() : 0;
  }
  Peers first{.records = {pair[0]}};
  if (pair[1].time() >= shadow.since) {
    first.spread = hierarchy.distance(pair[0].item(), pair[1].item());
    first.records.insert(first.records.begin() + (pair[1].time() < pair[0].time() ? 0 : 1), pair[1]);
  }
  crowds.all[crowds.vacant.back()] = {std::move(first)};
  pair = {Record(crowds.vacant.back(), access.record.time(), 0, crowdMark)};
  crowds.vacant.pop_back();
}

void Races::admit(const Access &access, Peers &peers) {
  auto &records = peers.records;
  Record record = access.record;
  bool mayGrow = records.size() < mostPeers && (access.space() == Local || crowdedBytes <= mostCrowdedBytes);
  bool isFull = records.size() == records.capacity();
  if (areSettled(access, peers))
    records.clear();
  else if (records.back().item() == record.item() || (isFull && !mayGrow))
    records.pop_back();
  else if (!keepsAll || isFull)
    llvm::erase_if(records, [&](Record old) { return isKnown(access, old); });

  peers.spread = records.empty()
                     ? Scope::WorkItem
                     : std::max(peers.spread, hierarchy.distance(records.back().item(), record.item()));
  if (!keepsAll && records.size() == 2)
    return keepFarthest(records[0], records[1], record);
  if (size_t before = records.capacity_in_bytes();
      isFull && mayGrow && 2 * records.size() > records.capacity()) {
    records.reserve(records.capacity() + 1); // It doubles, so that the search for known ones stays rare.
    crowdedBytes += access.space() == Global ? records.capacity_in_bytes() - before : 0;
  }
  records.push_back(record);
}

void Races::report(const Access &access, Address cell, Record old) {
  const Shadow &shadow = *access.region->shadow;
  Record record = access.record;
  Scope distance = hierarchy.distance(old.item(), record.item());
  Severity severity = severityOf(access, cell, old, distance);
  Race &race = races[{old.site(), record.site(), access.region->object, static_cast<unsigned>(severity)}];
  unsigned distanceBit = 1U << static_cast<unsigned>(distance);
  bool isNewDistance = !(race.distances & distanceBit);
  if (!std::has_single_bit(++race.count) && !isNewDistance && race.diagnosis.examined)
    return;
  if (severity == Severity::Error && distance > Scope::SubGroup)
    crossing.insert(shadow.array);

  Conflict unordered{old.epoch(), access.space(), record.item(),
                     1,           history.now(),  old.access().isAtomic() && record.access().isAtomic()};
  if (access.copy) {
    unordered.firstObserver = access.group->first;
    unordered.observers = access.group->items.size();
    unordered.observedAt = access.copy->firstCalledAt;
  }
  auto verdict = [&] { return std::pair(race.diagnosis.examined, race.diagnosis.remedy); };
  auto before = verdict();
  causes.examine(unordered, race.diagnosis);
  // Show the conflict that set the cause, or else the widest.
  if (race.count == 1 || verdict() != before ||
      (distanceBit > race.distances && race.diagnosis.steps.empty()))
    race = {old,
            record,
            severity,
            access.region->object,
            shadow.array,
            access.space(),
            cell - access.region->base,
            race.count,
            race.distances,
            std::move(race.diagnosis)};
  race.distances |= distanceBit;
}

} // namespace picket::check
