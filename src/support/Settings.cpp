#include "support/Settings.h"

#include "support/Error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <cstdlib>

namespace picket::settings {

std::optional<std::string> text(const char *name) {
  const char *value = std::getenv(name);
  if (!value || !*value)
    return std::nullopt;
  return value;
}

std::optional<uint64_t> number(const char *name, uint64_t least, uint64_t most) {
  std::optional<std::string> value = text(name);
  if (!value)
    return std::nullopt;
  uint64_t parsed = 0;
  if (!llvm::to_integer(*value, parsed, 10) || parsed < least || parsed > most)
    throw Error(
        ErrorKind::InvalidArgument,
        llvm::formatv("{0} is '{1}', but must be a whole number from {2} to {3}", name, *value, least, most));
  return parsed;
}

Words choices(const char *name, std::span<const std::string_view> known) {
  std::string value = text(name).value_or("");
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(value, words, ", ");
  Words chosen;
  for (std::string_view word : words) {
    if (!llvm::is_contained(known, word))
      throw Error(ErrorKind::InvalidArgument,
                  llvm::formatv("{0} holds '{1}', which is none of {2}", name, word,
                                llvm::make_range(known.begin(), known.end())));
    chosen.emplace(word);
  }
  return chosen;
}

bool lists(const char *name, std::string_view word) {
  std::string value = text(name).value_or("");
  return llvm::is_contained(llvm::split(value, ','), llvm::StringRef(word));
}

} // namespace picket::settings
