#pragma once
#include "frontend/spirv/Binary.h"
#include "ir/OwnedModule.h"

namespace picket::frontend::spirv {

/// Has the Khronos translator turn a valid module into LLVM IR with `__spirv_*` calls. It is a program of its
/// own, since it is built on another LLVM and aborts on what it does not know. Throws InvalidInput.
ir::OwnedModule runTranslator(Binary binary);

} // namespace picket::frontend::spirv
