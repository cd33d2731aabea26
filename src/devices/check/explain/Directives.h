#pragma once
// What reports say differently of OpenMP's and OpenACC's regions, whose kernels a compiler has put together
// from the user's code and a runtime's.

#include "devices/check/KernelMap.h"
#include "devices/check/explain/RaceLog.h"
#include "devices/check/report/Finding.h"

namespace picket::check {

/// Whether the compiler or its runtime has made the race on purpose.
bool isMeantByRuntime(const Race &race, const KernelMap &map);
/// The same for another finding.
bool isMeantByRuntime(const Finding &finding, const KernelMap &map);
/// Whether libgomp makes the store. It copies a task's arguments whole, with the bounds that it sets later.
bool isStoreOfLibgomp(SiteId site, const KernelMap &map);

/// Whether a compiler or its runtime has made the function, so that the calls which lead there say nothing.
bool isOutlined(const SourcePoint &point);

/// Such as "lane 2 of thread 5".
std::string spellRow(const KernelMap &map, size_t row, size_t lane);

/// For two accesses that nothing orders. `isOneUpdate` says that they are a statement such as `x++`.
std::string adviseOnRegion(const KernelMap &map, std::string_view variable, ir::Scope distance,
                           bool isOneUpdate);

} // namespace picket::check
