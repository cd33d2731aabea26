#pragma once
#include <llvm/IR/Module.h>

namespace picket {

struct NamedPass {
  llvm::StringRef name;
  /// `argument` is what follows `=` on the command line. An analysis prints to `llvm::outs()`.
  std::function<void(llvm::Module &module, llvm::StringRef argument)> run;

  NamedPass(llvm::StringRef name, void (*pass)(llvm::Module &, llvm::StringRef)) : name(name), run(pass) {}
  NamedPass(llvm::StringRef name, void (*pass)(llvm::Module &));
  /// Runs on each function that has a body.
  NamedPass(llvm::StringRef name, void (*pass)(llvm::Function &));
};

std::vector<NamedPass> passTable();

} // namespace picket
