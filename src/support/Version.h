#pragma once
#include <string_view>

namespace picket {

/// Such as "1.2.3".
std::string_view versionString();

} // namespace picket
