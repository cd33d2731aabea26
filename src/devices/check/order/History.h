#pragma once
#include "devices/check/order/Event.h"

namespace picket::check {

/// The latest events of a launch, and the clock that counts them.
class History {
public:
  /// `storage` may be an earlier launch's, whose pages are at hand.
  History(Time start, std::vector<Event> &storage) : start(start), next(start), events(storage) {
    events.clear();
  }

  Time now() const { return next; }

  /// Returns the event's time.
  Time append(const Event &event) {
    if (events.size() < capacity)
      events.push_back(event);
    else
      events[(next - start) % capacity] = event;
    return next++;
  }

  bool reachesBackTo(Time time) const { return next - time <= capacity; }
  const Event &at(Time time) const { return events[(time - start) % capacity]; }

private:
  static constexpr size_t capacity = size_t{1} << 21;

  Time start;
  Time next;
  std::vector<Event> &events;
};

} // namespace picket::check
