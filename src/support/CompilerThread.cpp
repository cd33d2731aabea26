#include "support/CompilerThread.h"

#include "support/Error.h"

#include <llvm/Support/FormatVariadic.h>

#include <cfenv>
#include <pthread.h>

namespace picket {
namespace {

constexpr size_t stackBytes = 256 << 20;

void *start(void *work) {
  std::fesetenv(FE_DFL_ENV);
  (*static_cast<llvm::function_ref<void()> *>(work))();
  return nullptr;
}

} // namespace

// std::thread cannot choose its stack, and llvm::thread takes a failure for fatal.
void runOnCompilerThread(llvm::function_ref<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stackBytes);
  pthread_t thread{};
  int failure = pthread_create(&thread, &attributes, start, &work);
  pthread_attr_destroy(&attributes);
  if (failure)
    throw Error(ErrorKind::OutOfResources,
                llvm::formatv("out of memory or threads: the compiler needs a thread with a stack of {0} MiB",
                              stackBytes >> 20));
  pthread_join(thread, nullptr);
}

} // namespace picket
