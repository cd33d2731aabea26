#pragma once
#include "ir/KernelModule.h"

namespace picket {

/// What `picket compile` asks a back end to show. It needs no hardware.
struct ListingRequest {
  std::string kernel;                 ///< Empty for all.
  std::optional<ir::Size3> groupSize; ///< For back ends that compile for one group size.
  std::string target;                 ///< An LLVM CPU name, or one such as "sm_90". Empty for the default.
};

struct Remark {
  std::string kernel;
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  std::string text;
};

struct Listing {
  std::string ir;       ///< As it goes into code generation.
  std::string assembly; ///< The host's, or PTX.
  std::vector<Remark> remarks;
};

namespace cpu {
Listing list(const ir::KernelModule &module, const ListingRequest &request);
} // namespace cpu

namespace cuda {
Listing list(const ir::KernelModule &module, const ListingRequest &request);
} // namespace cuda

} // namespace picket
