#pragma once
#include "devices/check/KernelMap.h"

namespace picket::check {

/// A language's own words for things, and for repairs.
struct Vocabulary {
  const char *item;
  const char *subGroup;
  const char *group;
  const char *local;
  std::array<const char *, 2> spaceFlags;  ///< For local and for global memory.
  std::array<const char *, 3> scopes;      ///< Sub-group, work-group and device.
  std::array<const char *, 3> widerFences; ///< The same for a fence.
  const char *release;
  const char *acquire;
  std::array<const char *, 2> groupBarriers;    ///< For local and for global memory.
  std::array<const char *, 2> subGroupBarriers; ///< The same.
  const char *aliveOnlyBarrier;
};

const Vocabulary &vocabularyOf(Language language);

} // namespace picket::check
