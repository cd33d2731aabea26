#pragma once
#include "api/opencl/Platform.h"

#include <map>

namespace picket::opencl {

/// A context's shared virtual memory.
class SvmHeap {
public:
  void *allocate(runtime::Device &device, size_t bytes);
  void free(const void *pointer);
  /// From `pointer` to the end of its allocation. Nothing if it points into none.
  std::optional<size_t> bytesAfter(const void *pointer) const;

private:
  struct Block {
    std::unique_ptr<runtime::Allocation> allocation;
    size_t bytes;
  };
  mutable std::mutex mutex;
  std::map<runtime::Address, Block> blocks;
};

class Context : public Object<Context, cl_context, CL_INVALID_CONTEXT> {
public:
  using Notify = void (*)(const char *, const void *, size_t, void *);

  Context(std::vector<Device *> devices, const cl_context_properties *properties, Notify callback,
          void *userData);

  /// One of the context's devices. Any other handle throws CL_INVALID_DEVICE.
  Device &member(cl_device_id handle) const;
  size_t maxAllocation() const;

  /// False if the program gave no callback.
  bool notify(const std::string &message) const;

  DestructorCallbacks destructorCallbacks; ///< First, so that they run last.
  const std::vector<Device *> devices;
  const std::vector<cl_context_properties> properties;
  SvmHeap svm;

private:
  Notify callback;
  void *userData;
};

} // namespace picket::opencl
