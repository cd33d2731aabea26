#pragma once
#include <string_view>

namespace picket::check {

/// The functions that instrumented code calls are declared as `check.NAME`. Each takes the work-item first.
inline constexpr std::string_view hookPrefix = "check.";

/// Null for a symbol that is no hook.
void *hookAddress(std::string_view symbol);

} // namespace picket::check
