// Coarse-grained shared virtual memory.

#include "api/opencl/Queue.h"
#include "api/opencl/Transfers.h"

#include <bit>
#include <cstring>

using picket::runtime::Address;

namespace picket::opencl {
namespace {

Address addressOf(const void *pointer) { return reinterpret_cast<Address>(pointer); }

/// Whether the bytes are shared memory rather than the host's own. Throws if they run out of an allocation.
bool isShared(const Submission &submission, const void *pointer, size_t bytes) {
  require(pointer, CL_INVALID_VALUE, "a pointer is null");
  std::optional<size_t> available = submission.queue.context->svm.bytesAfter(pointer);
  require(available.value_or(bytes) >= bytes, CL_INVALID_VALUE, "the range leaves its shared allocation");
  return available.has_value();
}

void requireShared(const Submission &submission, const void *pointer, size_t bytes) {
  require(isShared(submission, pointer, bytes), CL_INVALID_VALUE, "the pointer is not from clSVMAlloc");
}

} // namespace

void *SvmHeap::allocate(runtime::Device &device, size_t bytes) {
  std::unique_ptr<runtime::Allocation> allocation = device.allocate(bytes, runtime::MemoryKind::Shared);
  Address address = allocation->address();
  std::lock_guard lock(mutex);
  blocks.emplace(address, Block{std::move(allocation), bytes});
  return reinterpret_cast<void *>(address);
}

void SvmHeap::free(const void *pointer) {
  std::unique_lock lock(mutex);
  auto block = blocks.extract(addressOf(pointer));
  lock.unlock(); // Freeing may wait for a GPU.
}

std::optional<size_t> SvmHeap::bytesAfter(const void *pointer) const {
  std::lock_guard lock(mutex);
  auto after = blocks.upper_bound(addressOf(pointer));
  if (after == blocks.begin())
    return std::nullopt;
  const auto &[start, block] = *std::prev(after);
  size_t offset = addressOf(pointer) - start;
  return offset < block.bytes ? std::optional(block.bytes - offset) : std::nullopt;
}

} // namespace picket::opencl

using namespace picket;
using namespace picket::opencl;

void *clSVMAlloc(cl_context handle, cl_svm_mem_flags flags, size_t bytes, cl_uint alignment) {
  return guarded(nullptr, [&] {
    Context &context = checked<Context>(handle);
    require(!flags || flags == CL_MEM_READ_WRITE || flags == CL_MEM_READ_ONLY || flags == CL_MEM_WRITE_ONLY,
            CL_INVALID_VALUE, "the flags are wrong, or ask for fine-grained sharing");
    require(bytes > 0 && bytes <= context.maxAllocation(), CL_INVALID_BUFFER_SIZE,
            "the size is zero, or above CL_DEVICE_MAX_MEM_ALLOC_SIZE");
    require(std::popcount(alignment) <= 1 && alignment <= bufferAlignment, CL_INVALID_VALUE,
            "the alignment is not a power of two up to 128");
    // The host's devices can use a GPU's shared memory, but not the other way round.
    Device *owner = std::ranges::min(context.devices, {}, [](Device *d) { return d->info().usesHostMemory; });
    return context.svm.allocate(owner->runtime, bytes);
  });
}

void clSVMFree(cl_context context, void *pointer) {
  guarded([&] { checked<Context>(context).svm.free(pointer); });
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void **pointers,
                        void (*callback)(cl_command_queue, cl_uint, void **, void *), void *userData,
                        cl_uint waitCount, const cl_event *waitList, cl_event *eventOut) {
  return guarded([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    require((count > 0) == (pointers != nullptr), CL_INVALID_VALUE, "the pointers and their number disagree");
    // The callback gets the queue's handle, which must still be valid then.
    auto work = [=, owner = submission.queue.shared_from_this(),
                 list = std::vector(pointers, pointers + count)](runtime::Device &,
                                                                 runtime::Stream &stream) mutable {
      stream.finish();
      if (callback)
        return callback(queue, count, list.data(), userData);
      for (const void *pointer : list)
        owner->context->svm.free(pointer);
    };
    submission.submit(CL_COMMAND_SVM_FREE, std::move(work));
  });
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void *target, const void *source,
                          size_t bytes, cl_uint waitCount, const cl_event *waitList, cl_event *eventOut) {
  return guarded([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    bool toShared = isShared(submission, target, bytes);
    bool fromShared = isShared(submission, source, bytes);
    checkDisjoint(addressOf(target), addressOf(source), bytes);
    auto work = [=](runtime::Device &, runtime::Stream &stream) {
      if (toShared && fromShared)
        return stream.copy(addressOf(target), addressOf(source), bytes);
      if (toShared)
        return stream.write(addressOf(target), source, bytes);
      if (fromShared)
        return stream.read(target, addressOf(source), bytes);
      stream.finish();
      std::memcpy(target, source, bytes);
    };
    submission.submit(CL_COMMAND_SVM_MEMCPY, work, blocking);
  });
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void *target, const void *pattern, size_t patternBytes,
                           size_t bytes, cl_uint waitCount, const cl_event *waitList, cl_event *eventOut) {
  return guarded([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    requireShared(submission, target, bytes);
    std::span<const std::byte> given = checkedPattern(pattern, patternBytes, addressOf(target), bytes);
    submission.submit(CL_COMMAND_SVM_MEMFILL, [=, kept = std::vector(given.begin(), given.end())](
                                                  runtime::Device &, runtime::Stream &stream) {
      stream.fill(addressOf(target), kept, bytes);
    });
  });
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void *pointer,
                       size_t bytes, cl_uint waitCount, const cl_event *waitList, cl_event *eventOut) {
  return guarded([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    requireShared(submission, pointer, bytes);
    require(bytes > 0, CL_INVALID_VALUE, "the range is empty");
    checkMapFlags(flags);
    // No kernel may use the range until it is unmapped, so the host's writes can be noted now.
    auto work = [=](runtime::Device &device, runtime::Stream &) {
      if (flags != CL_MAP_READ)
        device.noteHostWrite(addressOf(pointer), bytes);
    };
    submission.submit(CL_COMMAND_SVM_MAP, work, blocking);
  });
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void *pointer, cl_uint waitCount, const cl_event *waitList,
                         cl_event *eventOut) {
  return guarded([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    requireShared(submission, pointer, 0);
    submission.submit(CL_COMMAND_SVM_UNMAP, nullptr);
  });
}

// Shared memory moves when it is touched.
cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void **pointers,
                              const size_t *sizes, cl_mem_migration_flags flags, cl_uint waitCount,
                              const cl_event *waitList, cl_event *eventOut) {
  return guarded([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    require(count > 0 && pointers, CL_INVALID_VALUE, "there is nothing to migrate");
    checkMigrationFlags(flags);
    for (cl_uint index = 0; index < count; ++index)
      requireShared(submission, pointers[index], sizes ? sizes[index] : 0);
    submission.submit(CL_COMMAND_SVM_MIGRATE_MEM, nullptr);
  });
}
