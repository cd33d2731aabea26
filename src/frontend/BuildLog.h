#pragma once
#include <llvm/ADT/Twine.h>

#include <string>

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

namespace picket::frontend {

/// An error for the build log in Clang's form, with the source line of `where` if the module has it.
std::string errorAt(const llvm::Instruction &where, const llvm::Twine &message);
std::string errorAt(const llvm::Function &where, const llvm::Twine &message);
std::string warningAt(const llvm::Instruction &where, const llvm::Twine &message);
std::string noteAt(const llvm::Instruction &where, const llvm::Twine &message);

} // namespace picket::frontend
