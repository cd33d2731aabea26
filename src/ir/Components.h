#pragma once
// Clang compiles `v[i].x` to a load of the whole vector, and `v[i].x = y` to that and a store of the whole
// vector. Another work-item may be using `v[i].y`, so these make an access touch only the components that it
// names. They take the code as Clang left it.

namespace llvm {
class Function;
} // namespace llvm

namespace picket::ir {

void narrowComponentStores(llvm::Function &function);
void narrowComponentLoads(llvm::Function &function);

} // namespace picket::ir
