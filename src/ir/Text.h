#pragma once
#include "ir/KernelModule.h"

namespace picket::ir {

/// The module in LLVM's assembly language.
std::string toText(const KernelModule &module);

} // namespace picket::ir
