#include "devices/Listing.h"

#include "devices/cuda/compile/Compiler.h"
#include "support/Error.h"

namespace picket::cuda {

Listing list(const ir::KernelModule &module, const ListingRequest &request) {
  Target target = request.target.empty() ? Target() : Target::named(request.target);
  if (!request.kernel.empty() && !module.findKernel(request.kernel))
    throw Error(ErrorKind::InvalidArgument, "the program has no kernel named '" + request.kernel + "'");
  Listing listing;
  for (const ir::Signature &signature : module.kernels()) {
    if (!request.kernel.empty() && signature.name != request.kernel)
      continue;
    // The most common launch: whole groups, no offset, and a buffer of its own for each pointer.
    Variant variant{.groupSize = request.groupSize ? request.groupSize : signature.requiredGroupSize,
                    .distinctBuffers = true,
                    .alignedBuffers = true};
    PreparedKernel kernel(module, signature, ir::DebugOptions::fromSettings());
    listing.assembly += kernel.compile(variant, target, {}, &listing.ir).ptx;
  }
  return listing;
}

} // namespace picket::cuda
