#include "api/cuda/Context.h"
#include "api/cuda/Handles.h"
#include "api/cuda/ThreadStream.h"

using namespace picket;
using namespace picket::cudart;

namespace {

/// As on a GPU. CUDA promises no order by them, and Picket gives none.
constexpr int leastPriority = 0, greatestPriority = -5;

Handles<cudaStream_t, Stream> &streams() {
  static auto *handles = new Handles<cudaStream_t, Stream>;
  return *handles;
}

} // namespace

StreamPtr picket::cudart::findStream(cudaStream_t handle) {
  if (handle == cudaStreamPerThread || (!handle && usesThreadStream))
    return Context::current().threadStream();
  if (!handle || handle == cudaStreamLegacy)
    return Context::current().defaultStream();
  StreamPtr stream = streams().find(handle);
  stream->context.throwIfFailed();
  return stream;
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, leastPriority);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
  return guarded([&] {
    require(stream && flags <= cudaStreamNonBlocking);
    StreamPtr made = Context::current().createStream(flags);
    made->priority = std::clamp(priority, greatestPriority, leastPriority);
    *stream = streams().add(std::move(made));
  });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
  giveIfWanted(least, leastPriority);
  giveIfWanted(greatest, greatestPriority);
  return cudaSuccess;
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority) {
  return guarded([&] { give(priority, findStream(stream)->priority.load()); });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
  return guarded([&] { give(flags, findStream(stream)->flags); });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int *device) {
  return guarded([&] { give(device, findStream(stream)->context.number); });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id) {
  return guarded([&] { give(id, findStream(stream)->id); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return guarded([&] {
    StreamPtr found = streams().remove(stream);
    found->context.destroyStream(found);
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return guarded([&] {
    StreamPtr found = findStream(stream);
    found->context.synchronize(*found);
  });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return guarded([&] {
    StreamPtr found = findStream(stream);
    require(found->context.isIdle(*found), cudaErrorNotReady);
    found->context.wait(*found, nullptr);
  });
}
