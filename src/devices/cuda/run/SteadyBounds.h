#pragma once
#include "devices/cuda/compile/Variant.h"
#include "runtime/Device.h"

#include <set>

namespace picket::cuda {

/// Watches the arguments that bound a kernel's loops, for small ones that stay the same long enough to be
/// worth a variant of their own.
class SteadyBounds {
public:
  SteadyBounds(const ir::Signature &signature, std::span<const unsigned> parameters)
      : signature(signature), parameters(parameters) {}

  /// Notes a launch, and returns the arguments to compile it for.
  KnownArguments note(const runtime::Launch &launch);

private:
  const ir::Signature &signature;
  std::span<const unsigned> parameters;
  std::set<KnownArguments> chosen;
  KnownArguments latest;
  uint64_t itemsSinceChange = 0;
};

} // namespace picket::cuda
