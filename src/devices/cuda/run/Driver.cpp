#include "devices/cuda/run/Driver.h"

#include "devices/cuda/compile/Target.h"
#include "support/Error.h"

#include <dlfcn.h>

namespace picket::cuda {
namespace {

Driver loaded;

bool load() {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return false;
  bool complete = true;
  auto find = [&]<class Function>(Function *&function, const char *symbol) {
    function = reinterpret_cast<Function *>(dlsym(library, symbol));
    complete &= function != nullptr;
  };
#define PICKET_FIND(name, suffix, ...) find(loaded.cu##name, "cu" #name suffix);
  PICKET_DRIVER_FUNCTIONS(PICKET_FIND)
#undef PICKET_FIND
  int version = 0;
  return complete && loaded.cuDriverGetVersion(&version) == success && version >= oldestDriver &&
         loaded.cuInit(0) == success;
}

ErrorKind kindOf(Status status) {
  constexpr Status outOfMemory = 2;
  constexpr Status outOfResources = 701;
  // Faults of running kernels have the numbers from 700 to 719.
  constexpr Status illegalAddress = 700;
  constexpr Status launchFailed = 719;
  if (status == outOfMemory)
    return ErrorKind::OutOfMemory;
  if (status == outOfResources)
    return ErrorKind::OutOfResources;
  return status >= illegalAddress && status <= launchFailed ? ErrorKind::KernelFailed
                                                            : ErrorKind::DeviceFailed;
}

} // namespace

bool loadDriver() {
  static const bool works = load();
  return works;
}

const Driver &driver() { return loaded; }

void check(Status status, std::string_view action) {
  if (status == success)
    return;
  const char *text = nullptr;
  loaded.cuGetErrorString(status, &text);
  throw Error(kindOf(status), "cannot " + std::string(action) + ": " + (text ? text : "unknown error") +
                                  " (CUDA error " + std::to_string(status) + ")");
}

} // namespace picket::cuda
