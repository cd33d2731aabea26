#pragma once
#include <string_view>

namespace picket {

/// Such as "1.2.3".
std::string_view versionString();

/// Bytes that differ between any two builds of the library that differ.
std::string_view buildId();

} // namespace picket
