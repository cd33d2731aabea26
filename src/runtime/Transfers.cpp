#include "runtime/Transfers.h"

#include <utility>

namespace picket::runtime {

Work writeBuffer(BufferRange target, const void *source) {
  return [target = std::move(target), source](Device &device, Stream &stream) {
    stream.write(target.use(device, Access::Overwrite), source, target.bytes);
  };
}

Work readBuffer(void *target, BufferRange source) {
  return [target, source = std::move(source)](Device &device, Stream &stream) {
    stream.read(target, source.use(device, Access::Read), source.bytes);
  };
}

Work copyBuffer(BufferRange target, BufferRange source) {
  return [target = std::move(target), source = std::move(source)](Device &device, Stream &stream) {
    Address from = source.use(device, Access::Read);
    stream.copy(target.use(device, Access::Overwrite), from, source.bytes);
  };
}

Work fillBuffer(BufferRange target, std::span<const std::byte> pattern) {
  return [target = std::move(target), pattern = std::vector(pattern.begin(), pattern.end())](Device &device,
                                                                                             Stream &stream) {
    stream.fill(target.use(device, Access::Overwrite), pattern, target.bytes);
  };
}

void runNow(Device &device, const Work &work) {
  // Making a stream takes a GPU longer than a small transfer, so streams are kept for the next call.
  static std::mutex mutex;
  static auto &idle = *new std::multimap<Device *, std::unique_ptr<Stream>>;
  std::unique_lock lock(mutex);
  auto kept = idle.extract(&device);
  lock.unlock();
  std::unique_ptr<Stream> stream = kept ? std::move(kept.mapped()) : device.createStream();
  work(device, *stream);
  stream->finish();
  lock.lock();
  idle.emplace(&device, std::move(stream));
}

void forEachRun(Size3 extent, const BoxLayout &target, const BoxLayout &source,
                const std::function<void(size_t, size_t, size_t)> &move) {
  auto &[bytes, rows, slices] = extent;
  if (target.rowPitch == bytes && source.rowPitch == bytes)
    bytes *= std::exchange(rows, 1);
  if (rows == 1 && target.slicePitch == bytes && source.slicePitch == bytes)
    bytes *= std::exchange(slices, 1);
  for (size_t slice = 0; slice < slices; ++slice)
    for (size_t row = 0; row < rows; ++row)
      move(target.offset + slice * target.slicePitch + row * target.rowPitch,
           source.offset + slice * source.slicePitch + row * source.rowPitch, bytes);
}

} // namespace picket::runtime
