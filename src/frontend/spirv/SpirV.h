#pragma once
#include "frontend/Frontend.h"
#include "ir/OwnedModule.h"

namespace picket::frontend {

/// Takes a SPIR-V module for OpenCL with 64-bit addresses.
ir::OwnedModule translateSpirV(const Source &source);

} // namespace picket::frontend
