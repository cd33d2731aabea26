#pragma once
// Text as people save it, and as a terminal can show it.

#include <string>
#include <string_view>

namespace picket {

inline constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

/// The contents of the file `name` without a byte-order mark. Throws InvalidInput for UTF-16 and UTF-32.
std::string_view plainText(std::string_view contents, std::string_view name);

/// Takes the first line off `text`. LF, CR and CRLF end a line, as they do for Clang.
std::string_view takeLine(std::string_view &text);

/// Valid UTF-8 with U+FFFD for each stray byte, and for each character that could steer a terminal. Tabs and
/// line feeds stay.
std::string printable(std::string_view text);

/// Each stray byte counts as one, so Latin-1 and UTF-8 agree.
size_t countCharacters(std::string_view text);

/// Where character `index` starts, or the text's size if it has no more.
size_t offsetOfCharacter(std::string_view text, size_t index);

} // namespace picket
