#pragma once
#include <llvm/IR/Module.h>

#include <memory>
#include <string_view>

namespace picket::ir {

/// A module with a context of its own, so that threads can compile side by side.
struct OwnedModule {
  std::unique_ptr<llvm::LLVMContext> context;
  std::unique_ptr<llvm::Module> module;

  llvm::Module &operator*() const { return *module; }
  llvm::Module *operator->() const { return module.get(); }
};

/// A context in which LLVM's errors, the fatal ones too, become exceptions and do not end the process.
std::unique_ptr<llvm::LLVMContext> makeContext();

/// Throws BuildFailed with the linker's message. Both modules are of one context.
void linkInto(llvm::Module &target, std::unique_ptr<llvm::Module> unit);

/// Throws InvalidInput for damaged bitcode.
OwnedModule parseBitcode(std::string_view bitcode);

/// Reports a module that LLVM's verifier rejects as Picket's bug in `step`.
void ensureValid(const llvm::Module &module, std::string_view step);

} // namespace picket::ir
