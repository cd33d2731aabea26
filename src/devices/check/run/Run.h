#pragma once
#include "devices/check/Options.h"
#include "devices/check/explain/Faults.h"
#include "devices/check/run/Geometry.h"
#include "devices/check/run/Races.h"
#include "ir/Printing.h"

#include <chrono>
#include <random>

namespace picket::check {

/// Everything about a launch in progress. One thread runs it, so one seed gives one result.
struct Run {
  struct Setup {
    LaunchMemory::Sources sources;
    const Options &options;
    const ir::PrintFormats &formats;
    std::vector<Event> &events;
    unsigned subGroupSize = 0;
    bool isChecked = true; ///< Otherwise only a fault that ends the launch is reported.
    Time start = 0;        ///< Later than every record of earlier launches.
  };

  explicit Run(const Setup &setup);

  /// Returns the event's time.
  Time record(Group &group, const Event &event) {
    Time time = history.append(event);
    if (map.hasAcquires || !event.isAtomic())
      order.apply(*group.order, event, time);
    return time;
  }

  SiteId idOf(const Site &site) const { return &site - map.sites.data(); }

  /// Tells the user, now and then, how far a long launch has come.
  void showProgress();
  void hideProgress() const;

  const KernelMap &map;
  const Options &options;
  const ir::PrintFormats &formats;
  bool isChecked;
  Geometry geometry;
  History history;
  HappensBefore order;
  LaunchMemory memory;
  Races races;
  Faults faults;
  std::mt19937_64 random;

  ItemId nextCopy;
  uint32_t groupsDone = 0;
  bool overlapsGroups = false;
  bool madeProgress = false;  ///< Something other than spinning has happened.
  bool halted = false;        ///< The launch ends early.
  std::exception_ptr failure; ///< A trap, or an error inside a hook.
  std::string output;
  std::function<void()> whileLong; ///< Called every few seconds.

private:
  std::chrono::steady_clock::time_point startedAt = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point reportedAt = startedAt;
  std::optional<std::chrono::steady_clock::time_point> shownAt;
};

} // namespace picket::check
