#include "devices/check/explain/RaceFindings.h"

#include "devices/check/run/Run.h"

#include <llvm/Support/FormatVariadic.h>

using llvm::formatv;
using picket::ir::Scope;

namespace picket::check {
namespace {

class RaceNarrator : Narrator {
public:
  RaceNarrator(const Run &run, const Race &race)
      : Narrator(run), run(run), race(race),
        distance(run.geometry.hierarchy.distance(race.earlier.item(), race.later.item())) {}

  Finding describe() const {
    Finding result = finding(Kind::DataRace, "data race on " + what(race.object));
    result.variable = run.memory.object(race.object).name;
    result.count = race.count;
    result.cause = cause();
    result.isWarning = race.severity != Severity::Error;
    blame(result, race.later.site(),
          formatv("offset {0} {1}", race.offset, deed(race.later.access(), race.later.item())));
    blame(result, race.earlier.site(), deed(race.earlier.access(), race.earlier.item()));

    std::vector<Location> repairs;
    for (const Diagnosis::Step &step : race.diagnosis.steps)
      repairs.push_back(describe(step));
    if (repairs.empty())
      advise(result, repairs);
    result.notes.insert(result.notes.begin(), repairs.begin(), repairs.end());
    if (race.severity == Severity::SameValue)
      result.message += ", whose writes store the same value";
    if (race.severity == Severity::LegacyScope)
      result.advice =
          "harmless if these are OpenCL 1.x atomics, which the Khronos translator gives the scope Workgroup";
    return result;
  }

private:
  Cause cause() const {
    if (race.diagnosis.cause)
      return *race.diagnosis.cause;
    bool withinSubGroups = race.distances == 1U << static_cast<unsigned>(Scope::SubGroup) &&
                           !run.races.crossesSubGroups(race.array);
    return withinSubGroups && !run.options.assumeLockstep ? Cause::LockstepAssumption
                                                          : Cause::NoSynchronization;
  }

  /// Such as `count++` by all, which leaves no room for a barrier.
  bool isOneStatement() const {
    const Place *earlier = run.map.sites[race.earlier.site()].place;
    return earlier->line != 0 && earlier == run.map.sites[race.later.site()].place &&
           race.earlier.time() == race.later.time();
  }

  size_t neededScope(Scope present) const {
    return static_cast<size_t>(present < distance ? distance : Scope::Device) -
           static_cast<size_t>(Scope::SubGroup);
  }

  std::string spell(Scope scope) const {
    return scope == Scope::WorkItem ? words.item : scope == Scope::SubGroup ? words.subGroup : words.group;
  }

  std::string memoryOf(Space space) const {
    return std::string(space == Local ? words.local : "global") + " memory";
  }

  Location narrowScope(SiteId site, const char *operation, Scope scope,
                       const std::array<const char *, 3> &wider) const {
    return at(site, formatv("this {0} reaches only its own {1}", operation, spell(scope)),
              formatv("use {0}", wider.at(neededScope(scope))));
  }

  Location describe(const Diagnosis::Step &step) const {
    const Event &event = step.event;
    const char *operation = event.isBarrier() ? "barrier" : event.isAtomic() ? "atomic" : "fence";
    switch (step.change) {
    case NameSpaces: {
      Space missing = event.spaces & bitOf(race.space) ? otherThan(race.space) : race.space;
      return at(event.site,
                formatv("this {0} lies between them, but orders {1}", operation,
                        event.spaces ? "only " + memoryOf(otherThan(missing)) : "no memory"),
                formatv("{0} {1}", event.spaces ? "add" : "use", words.spaceFlags.at(missing)));
    }
    case WidenScope:
      return narrowScope(event.site, operation, event.scope,
                         event.isAtomic() ? words.scopes : words.widerFences);
    case AddRelease:
      return at(event.site, "this atomic links them, but does not release " + memoryOf(race.space),
                words.release);
    default:
      return at(event.site, "this atomic links them, but does not acquire " + memoryOf(race.space),
                words.acquire);
    }
  }

  /// For a race whose repair is no change to an operation between the two accesses.
  void advise(Finding &result, std::vector<Location> &repairs) const {
    if (result.cause == Cause::ScopeTooNarrow) {
      for (Record record : {race.later, race.earlier})
        if (record.access().scope() < distance && (repairs.empty() || record.site() != race.later.site()))
          repairs.push_back(narrowScope(record.site(), "atomic", record.access().scope(), words.scopes));
    } else if (run.geometry.isCopy(race.earlier.item()) || run.geometry.isCopy(race.later.item())) {
      result.advice =
          formatv("call wait_group_events before using a copy's memory, and {0} before starting the copy",
                  words.groupBarriers.at(race.space));
    } else if (isOneStatement()) {
      result.advice = formatv("give each {0} its own element, or use an atomic", words.item);
    } else if (result.cause == Cause::LockstepAssumption) {
      result.advice = formatv("the lanes of a {0} need not run in lockstep: put {1} between the accesses",
                              words.subGroup, words.subGroupBarriers.at(race.space));
    } else if (distance == Scope::Device &&
               race.earlier.access().isAtomic() != race.later.access().isAtomic()) {
      result.advice = "make the plain access atomic too";
    } else if (distance == Scope::Device) {
      result.advice =
          formatv("no barrier orders different {0}s: use atomics that release and acquire, or two launches",
                  words.group);
    } else if (const std::optional<Event> &barrier = race.diagnosis.nearestBarrier;
               barrier && barrier->kind != EventKind::GroupBarrier && distance == Scope::WorkGroup) {
      repairs.push_back(at(barrier->site,
                           formatv("this barrier joins only the lanes of one {0}", words.subGroup),
                           formatv("use {0}", words.groupBarriers.at(race.space))));
    } else {
      result.advice = formatv("put {0} between the accesses", words.groupBarriers.at(race.space));
    }
  }

  const Run &run;
  const Race &race;
  Scope distance;
};

} // namespace

Finding describeRace(const Run &run, const Race &race) { return RaceNarrator(run, race).describe(); }

} // namespace picket::check
