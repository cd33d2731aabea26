#pragma once
#include "devices/jit/GuardedPages.h"
#include "runtime/Device.h"

#include <map>

namespace llvm {
class GlobalVariable;
} // namespace llvm

namespace picket::jit {

class HostTarget;

/// The one copy of a module's global and constant variables, which all its compiled kernels share.
class ProgramVariables {
public:
  ProgramVariables(const ir::KernelModule &module, const HostTarget &target);

  /// Makes a copy of the module refer to the shared variables in place of its own. Call it before any
  /// variable is removed, and give `resolve` to `LoadedCode`. Constants keep their values, for the optimizer
  /// to see.
  static void import(llvm::Module &module);

  /// The address for a symbol that `import` left, or null.
  void *resolve(std::string_view symbol) const;

  /// By its name in the module.
  std::optional<runtime::Variable> find(std::string_view name) const;

  const auto &all() const { return byName; }

private:
  void place(std::span<llvm::GlobalVariable *const> shared);
  void initialize(llvm::Module &module, std::span<llvm::GlobalVariable *const> shared,
                  const HostTarget &target);

  std::optional<GuardedPages> storage;
  std::map<std::string, runtime::Variable, std::less<>> byName;
};

} // namespace picket::jit
