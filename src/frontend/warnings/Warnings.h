#pragma once
#include <string>

namespace llvm {
class Module;
} // namespace llvm

namespace picket::frontend {

/// Text for the build log about faults of synchronization that are plain from the source: a barrier whose
/// flags omit the memory through which values pass, and a barrier that some work-items return before. In
/// doubt it says nothing, and leaves the rest to the checker. The module is complete kernel IR, and stays as
/// it is.
std::string warnOfSynchronization(llvm::Module &module);

} // namespace picket::frontend
