#pragma once
#include "ir/OwnedModule.h"

namespace picket::frontend {

/// Reads and verifies LLVM bitcode or text that may be damaged. Throws InvalidInput, which starts with
/// `name`.
///
/// LLVM's readers crash, hang or exhaust memory on some such input. So a child process reads it, and this one
/// reads only the bitcode that the child writes of a valid module.
ir::OwnedModule readUntrusted(std::string_view contents, const std::string &name);

} // namespace picket::frontend
