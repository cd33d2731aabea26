#pragma once
// Names the cause of a race by trying repairs.
//
// The events between the two accesses are replayed through a fresh `HappensBefore` with every barrier and
// fence naming both spaces, then with every scope widened, and so on down the table of causes. The first
// repair that orders the accesses is the cause. It is then taken back from one operation after another, as
// long as the accesses stay ordered, which leaves just the operations that the user has to change. A launch
// without races pays only for keeping its history.

#include "devices/check/order/HappensBefore.h"
#include "devices/check/order/History.h"
#include "devices/check/report/Finding.h"

namespace picket::check {

/// What a repair does to an operation.
enum Change : unsigned { NameSpaces = 1, WidenScope = 2, AddRelease = 4, AddAcquire = 8 };

/// Two accesses that are not ordered.
struct Conflict {
  Epoch earlier;
  Space space = Global;
  ItemId firstObserver = 0; ///< Who must know of the earlier one: a work-item, or for a copy its whole group.
  unsigned observers = 1;
  Time observedAt = 0;
  bool bothAtomic = false;
};

/// The smallest repair for all the conflicts between two sites that have been examined.
struct Diagnosis {
  struct Step {
    Event event;
    Change change;
  };

  size_t remedy = 0; ///< The first in the table that none has ruled out.
  bool examined = false;
  std::optional<Cause> cause; ///< Nothing unless one kind of change is enough.
  std::vector<Step> steps;
  std::optional<Event> nearestBarrier; ///< Between the accesses, although it cannot order them.
};

class CauseFinder {
public:
  CauseFinder(const History &history, const HappensBefore::Rules &rules) : history(history), rules(rules) {}

  /// Refines the diagnosis, unless the history has lost the earlier access or the launch has had its share of
  /// replays.
  void examine(const Conflict &conflict, Diagnosis &diagnosis);

private:
  struct Repair;
  using Slice = std::vector<std::pair<Time, Event>>;

  Slice sliceFor(const Conflict &conflict);
  bool orders(const Repair &repair, const Slice &slice, const Conflict &conflict);
  std::vector<Diagnosis::Step> minimize(Repair repair, const Slice &slice, const Conflict &conflict);

  const History &history;
  HappensBefore::Rules rules;
  uint64_t replayed = 0;
};

} // namespace picket::check
