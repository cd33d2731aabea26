// Visual Studio's formatter splits the brackets of a launch, as in `k << <1, 1 >> > ()`, and nvcc takes that.

#include "frontend/cuda/Cuda.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>

namespace picket::frontend::cuda {

std::optional<std::string> joinChevrons(std::string_view given) {
  if (given.find("<< <") == std::string_view::npos && given.find(">> >") == std::string_view::npos)
    return std::nullopt;
  std::string text(given);
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.LineComment = language.CUDA = true;
  clang::Lexer lexer({}, language, text.data(), text.data(), text.data() + text.size());
  bool inLaunch = false;
  std::string joined = text;
  for (clang::Token token{}, before{}; before = token, !lexer.LexFromRawLexer(token);) {
    size_t start = lexer.getBufferLocation() - text.data() - token.getLength();
    std::string_view rest = given.substr(start);
    bool namesOperator = before.is(clang::tok::raw_identifier) && before.getRawIdentifier() == "operator";
    if (rest.starts_with("<< <") && !namesOperator) {
      joined.replace(start, 4, "<<< ");
      inLaunch = true;
    } else if (inLaunch && rest.starts_with(">> >") &&
               llvm::StringRef(rest).substr(4).ltrim().starts_with("(")) {
      joined.replace(start, 4, " >>>");
    } else if (token.isOneOf(clang::tok::lesslessless, clang::tok::semi)) {
      inLaunch = token.is(clang::tok::lesslessless);
    }
  }
  return joined == given ? std::nullopt : std::optional(std::move(joined));
}

} // namespace picket::frontend::cuda
