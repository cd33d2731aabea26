#include "support/Text.h"

#include "support/Error.h"

#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Unicode.h>

using namespace llvm;

namespace picket {
namespace {

/// Takes one character off `text`, or else one stray byte, for which it returns U+FFFD.
UTF32 takeCharacter(std::string_view &text) {
  const auto *start = reinterpret_cast<const UTF8 *>(text.data());
  const UTF8 *next = start;
  UTF32 character = 0;
  bool isValid =
      convertUTF8Sequence(&next, start + text.size(), &character, strictConversion) == conversionOK;
  text.remove_prefix(isValid ? next - start : 1);
  return isValid ? character : UNI_REPLACEMENT_CHAR;
}

} // namespace

std::string_view plainText(std::string_view contents, std::string_view name) {
  // Without a mark, the first character of a source is ASCII, and so has a zero beside it.
  if (contents.starts_with("\xFF\xFE") || contents.starts_with("\xFE\xFF") ||
      (contents.size() >= 4 && (contents[0] == 0 || contents[1] == 0)))
    throw Error(ErrorKind::InvalidInput,
                std::string(name) + ": the text is in UTF-16 or UTF-32; save it as UTF-8");
  return contents.substr(contents.starts_with(byteOrderMark) ? byteOrderMark.size() : 0);
}

std::string_view takeLine(std::string_view &text) {
  std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(text.size(), 1));
  return line;
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    std::string_view rest = text;
    auto character = static_cast<int>(takeCharacter(text));
    bool stays = character == '\t' || character == '\n' ||
                 (character != UNI_REPLACEMENT_CHAR && sys::unicode::isPrintable(character));
    shown += stays ? rest.substr(0, rest.size() - text.size()) : "\xEF\xBF\xBD";
  }
  return shown;
}

size_t countCharacters(std::string_view text) {
  size_t count = 0;
  for (; !text.empty(); ++count)
    takeCharacter(text);
  return count;
}

size_t offsetOfCharacter(std::string_view text, size_t index) {
  std::string_view rest = text;
  for (; index > 0 && !rest.empty(); --index)
    takeCharacter(rest);
  return text.size() - rest.size();
}

} // namespace picket
