#pragma once
#include <llvm/IR/Module.h>

#include <set>
#include <string>

namespace picket::ir {

/// The switches for finding a fault in a back end.
struct DebugOptions {
  bool dump = false;   ///< Print the IR to standard error after every step.
  bool verify = false; ///< Verify it after every step.
  std::set<std::string, std::less<>> disabled;

  /// From PICKET_DEBUG (`dump`, `verify`) and PICKET_DISABLE (names of optimizations). Throws InvalidArgument
  /// for an unknown word.
  static DebugOptions fromSettings();

  bool enabled(std::string_view optimization) const;

  /// A back end calls this after each of its steps.
  void after(std::string_view step, const llvm::Module &module) const;
};

} // namespace picket::ir
