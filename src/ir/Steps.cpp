#include "ir/Steps.h"

#include "ir/OwnedModule.h"
#include "support/Settings.h"

#include <llvm/ADT/StringExtras.h>

namespace picket::ir {

DebugOptions DebugOptions::fromSettings() {
  DebugOptions options;
  options.dump = settings::lists("PICKET_DEBUG", "dump");
  options.verify = options.dump || settings::lists("PICKET_DEBUG", "verify");
  std::string names = settings::text("PICKET_DISABLE").value_or("");
  for (llvm::StringRef name : llvm::split(names, ','))
    if (!name.empty())
      options.disabled.emplace(name);
  return options;
}

void DebugOptions::after(std::string_view step, const llvm::Module &module) const {
  if (dump)
    llvm::errs() << "; *** after " << step << " ***\n" << module;
  if (verify)
    ensureValid(module, step);
}

} // namespace picket::ir
