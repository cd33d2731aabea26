#pragma once
// Runs the work-items of a launch, one at a time.
//
// A group's turn runs each of its sub-groups until no lane can go on, lets the group meet at a barrier, and
// repeats. Groups run one after another, since the verdict rests on happens-before and not on the schedule. A
// seed other than 0 keeps several groups going, shuffles sub-groups and lanes, and switches at atomics, so
// that other work-items win the tickets and locks.
//
// A work-item *spins* when an iteration of a loop reads and computes just what the one before did. It is then
// parked until its group's next turn. When whole rounds of turns pass in which all that ran was spinning,
// nothing will ever change: further groups are started in case they are the ones waited for, and if there are
// none it is a deadlock.

#include "devices/check/run/Run.h"

namespace picket::check {

void execute(Run &run, StartFunction start);

} // namespace picket::check
