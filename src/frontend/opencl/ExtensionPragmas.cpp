#include "frontend/opencl/ExtensionPragmas.h"

#include "frontend/opencl/Extensions.h"

#include <clang/Lex/Preprocessor.h>

namespace picket::frontend::opencl {
namespace {

class Silencer : public clang::PPCallbacks {
public:
  explicit Silencer(clang::DiagnosticsEngine &diagnostics) : diagnostics(diagnostics) {}

  void PragmaOpenCLExtension(clang::SourceLocation atName, const clang::IdentifierInfo *name,
                             clang::SourceLocation atState, unsigned) override {
    if (std::ranges::find(extensions, std::string_view(name->getName()), &Versioned::name) ==
        extensions.end())
      return;
    diagnostics.pushMappings(atName);
    diagnostics.setSeverityForGroup(clang::diag::Flavor::WarningOrError, "ignored-pragmas",
                                    clang::diag::Severity::Ignored, atName);
    diagnostics.popMappings(atState);
  }

private:
  clang::DiagnosticsEngine &diagnostics;
};

} // namespace

void acceptExtensionPragmas(clang::Preprocessor &preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<Silencer>(preprocessor.getDiagnostics()));
}

} // namespace picket::frontend::opencl
