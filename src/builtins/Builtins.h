#pragma once
// OpenCL C's built-in functions, which the other languages map theirs onto.
//
// A built-in is no function in a library: its code is emitted where it is called. That way one definition
// serves all types, widths and address spaces, the code has the line of the user's call, and nothing is
// loaded or inlined.

#include <llvm/IR/IRBuilder.h>

namespace picket::builtins {

struct Operand {
  llvm::Value *value;
  bool isSigned = true;
  llvm::Type *pointee = nullptr; ///< Only asynchronous copies need it.
};

/// Emits the built-in `name`, such as "clamp" or "convert_int4_sat", before the instruction that `builder` is
/// at. Returns null if there is none for such operands. For `void` the result is only a sign of success.
llvm::Value *emitBuiltin(llvm::IRBuilderBase &builder, llvm::StringRef name, llvm::Type *result,
                         llvm::ArrayRef<Operand> operands);

bool isBuiltin(llvm::StringRef name);

/// Expands every call of a body-less function that has a built-in's mangled name, and of an LLVM intrinsic
/// for inexact mathematics. Other calls stay.
void expandBuiltins(llvm::Module &module);

} // namespace picket::builtins
