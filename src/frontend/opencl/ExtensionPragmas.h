#pragma once

namespace clang {
class Preprocessor;
} // namespace clang

namespace picket::frontend::opencl {

/// Programs enable every extension that they use, but Clang warns of those that need no pragma, and of those
/// that are newer than the language's version. This silences it for the extensions that Picket has.
void acceptExtensionPragmas(clang::Preprocessor &preprocessor);

} // namespace picket::frontend::opencl
