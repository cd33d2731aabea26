#include "runtime/Transfers.h"

#include <utility>

namespace picket::runtime {
namespace {

/// The same box with longer and fewer rows, where they touch in both layouts.
Size3 joinContiguous(Size3 extent, const BoxLayout &target, const BoxLayout &source) {
  auto &[bytes, rows, slices] = extent;
  if (target.rowPitch == bytes && source.rowPitch == bytes)
    bytes *= std::exchange(rows, 1);
  if (rows == 1 && target.slicePitch == bytes && source.slicePitch == bytes)
    bytes *= std::exchange(slices, 1);
  return extent;
}

} // namespace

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

void Stream::copyRows(Rows target, Rows source, size_t bytes, size_t count) {
  for (; count > 0; --count, target.start += target.pitch, source.start += source.pitch) {
    if (target.onHost)
      read(reinterpret_cast<void *>(target.start), source.start, bytes);
    else if (source.onHost)
      write(target.start, reinterpret_cast<const void *>(source.start), bytes);
    else
      copy(target.start, source.start, bytes);
  }
}

void forEachRun(Size3 extent, const BoxLayout &target, const BoxLayout &source,
                const std::function<void(size_t, size_t, size_t)> &move) {
  auto [bytes, rows, slices] = joinContiguous(extent, target, source);
  for (size_t slice = 0; slice < slices; ++slice)
    for (size_t row = 0; row < rows; ++row)
      move(target.offset + slice * target.slicePitch + row * target.rowPitch,
           source.offset + slice * source.slicePitch + row * source.rowPitch, bytes);
}

void copyBox(Stream &stream, Size3 extent, Box target, Box source) {
  auto [bytes, rows, slices] = joinContiguous(extent, target.layout, source.layout);
  if (rows == 1) {
    std::swap(rows, slices);
    for (Box *box : {&target, &source})
      box->layout.rowPitch = box->layout.slicePitch;
  }
  for (size_t slice = 0; slice < slices; ++slice) {
    auto rowsOf = [&](const Box &box) {
      return Rows{box.base + box.layout.offset + slice * box.layout.slicePitch, box.layout.rowPitch,
                  box.onHost};
    };
    stream.copyRows(rowsOf(target), rowsOf(source), bytes, rows);
  }
}

} // namespace picket::runtime
