#pragma once
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

/// The PICKET_* environment variables. Only the edges of a device or an interface read them; passes take
/// options.
namespace picket::settings {

/// Nothing if the variable is unset or empty.
std::optional<std::string> text(const char *name);

/// Throws InvalidArgument, naming the variable, unless it is a whole number from `least` to `most`.
std::optional<uint64_t> number(const char *name, uint64_t least, uint64_t most);

using Words = std::set<std::string, std::less<>>;

/// The words of a list that commas separate. Throws InvalidArgument, naming the variable, for an unknown one.
Words choices(const char *name, std::span<const std::string_view> known);

/// Whether the variable, a list separated by commas, holds `word`.
bool lists(const char *name, std::string_view word);

} // namespace picket::settings
