#include "frontend/cuda/Headers.h"

namespace picket::frontend::cuda {

std::map<std::string, std::string_view> embeddedHeaders() {
  using std::operator""sv;
  return {
#include "CudaHeaders.inc"
  };
}

} // namespace picket::frontend::cuda
