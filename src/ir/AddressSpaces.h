#pragma once
#include <llvm/ADT/DenseMap.h>

namespace llvm {
class Module;
} // namespace llvm

namespace picket::ir {

struct AddressSpaceMap {
  /// Old number to new. A space that is not listed keeps its number, and several may become one.
  llvm::SmallDenseMap<unsigned, unsigned> spaces;
  /// The home of the variables that stood in space 0, which is no place for one on a GPU.
  unsigned variablesOfSpaceZero = 0;
};

/// Renumbers the address space of every pointer in the module, also inside structs, constants and the names
/// of intrinsics and abstract calls. Casts within one space vanish.
///
/// Functions, `alloca`s and `byval` parameters stay in space 0, and are cast where they are used as pointers.
/// Every function and global is replaced by a new one of the same name. The data layout is the caller's job.
void remapAddressSpaces(llvm::Module &module, const AddressSpaceMap &map);

/// Turns a module whose plain pointers are generic, as on nvptx64 or the host, into one with kernel IR's
/// triple, data layout, address spaces and calling conventions, and without the old target's attributes.
///
/// A `ptx_kernel` or `spir_kernel` function becomes a kernel. Lower target intrinsics that take pointers
/// first; the others are left as they are.
void retargetToKernelIr(llvm::Module &module);

} // namespace picket::ir
