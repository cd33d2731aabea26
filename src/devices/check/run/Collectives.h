#pragma once
#include "devices/check/run/WorkGroup.h"

namespace picket::check {

/// Gives each work-item that has met at a collective its result. They come in the order of their ids, and
/// `all` is the sub-group or group whose members an operand names.
void exchangeValues(std::span<Item *const> met, std::span<Item> all);

} // namespace picket::check
