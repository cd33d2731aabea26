#pragma once
#include "devices/check/run/Races.h"

namespace picket::check {

/// After the launch, since the cause may depend on its other races.
Finding describeRace(const Run &run, const Race &race);

} // namespace picket::check
