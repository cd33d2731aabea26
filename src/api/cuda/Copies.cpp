#include "api/cuda/Modules.h"
#include "api/cuda/Regions.h"
#include "runtime/Transfers.h"

#include <cstring>

using namespace picket;
using namespace picket::cudart;

namespace {

/// `rows` runs of `rowBytes` each. A plain copy has one.
struct Shape {
  size_t rowBytes;
  size_t rows = 1;

  bool empty() const { return rowBytes == 0 || rows == 0; }
};

/// One end of a copy, checked against its region.
struct Side {
  Side(const void *pointer, size_t pitch, Shape shape, bool mustBeKnown)
      : start(addressOf(pointer)), pitch(pitch), region(findRegion(pointer)) {
    require(pitch >= shape.rowBytes, cudaErrorInvalidPitchValue);
    require(region || (pointer && !mustBeKnown));
    size_t extent = llvm::SaturatingMultiplyAdd(pitch, shape.rows - 1, shape.rowBytes);
    require(!region || extent <= region->bytes - (start - region->start));
  }

  bool isOnDevice() const { return region && region->isOnDevice(); }
  void *host(size_t offset) const { return reinterpret_cast<void *>(start + offset); }

  runtime::Address start;
  size_t pitch;
  std::optional<Region> region;
};

enum class Return { AtOnce, WhenDone };

void copyRun(runtime::Stream &stream, const Side &target, size_t to, const Side &source, size_t from,
             size_t bytes) {
  if (target.isOnDevice() && source.isOnDevice()) {
    stream.copy(target.start + to, source.start + from, bytes);
  } else if (target.isOnDevice()) {
    stream.write(target.start + to, source.host(from), bytes);
  } else if (source.isOnDevice()) {
    stream.read(target.host(to), source.start + from, bytes);
  } else {
    stream.finish();
    std::memmove(target.host(to), source.host(from), bytes);
  }
}

void submit(Stream &stream, runtime::Work work, Return when) {
  runtime::EventPtr done = stream.context.enqueue(stream, {.work = std::move(work)});
  if (when == Return::WhenDone)
    stream.context.wait(stream, done);
}

void copy(void *targetPointer, size_t targetPitch, const void *sourcePointer, size_t sourcePitch, Shape shape,
          cudaMemcpyKind kind, cudaStream_t handle, Return when) {
  StreamPtr stream = findStream(handle);
  require(static_cast<unsigned>(kind) <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  if (shape.empty())
    return;
  Side target(targetPointer, targetPitch, shape,
              kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice);
  Side source(sourcePointer, sourcePitch, shape,
              kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice);
  // Programs rely on it that a copy is done with pageable memory when the call returns.
  if (!target.region || !source.region)
    when = Return::WhenDone;
  submit(
      *stream,
      [=](runtime::Device &, runtime::Stream &work) {
        runtime::forEachRun(
            {shape.rowBytes, shape.rows, 1}, {0, target.pitch, 0}, {0, source.pitch, 0},
            [&](size_t to, size_t from, size_t bytes) { copyRun(work, target, to, source, from, bytes); });
      },
      when);
}

void fill(void *pointer, size_t pitch, int value, Shape shape, cudaStream_t handle, Return when) {
  StreamPtr stream = findStream(handle);
  if (shape.empty())
    return;
  Side target(pointer, pitch, shape, true);
  if (target.region->kind == Region::Kind::Device)
    when = Return::AtOnce;
  submit(
      *stream,
      [=, pattern = static_cast<std::byte>(value)](runtime::Device &, runtime::Stream &work) {
        if (!target.isOnDevice())
          work.finish();
        runtime::forEachRun({shape.rowBytes, shape.rows, 1}, {0, pitch, 0}, {0, pitch, 0},
                            [&](size_t to, size_t, size_t bytes) {
                              if (target.isOnDevice())
                                work.fill(target.start + to, {&pattern, 1}, bytes);
                              else
                                std::memset(target.host(to), value, bytes);
                            });
      },
      when);
}

void *placeIn(const void *symbol, size_t offset, size_t bytes, cudaStream_t handle) {
  runtime::Variable variable = findVariable(findStream(handle)->context, symbol);
  require(offset <= variable.bytes && bytes <= variable.bytes - offset);
  return reinterpret_cast<void *>(variable.address + offset);
}

cudaError_t toSymbol(const void *symbol, const void *source, size_t bytes, size_t offset, cudaMemcpyKind kind,
                     cudaStream_t stream, Return when) {
  return guarded([&] {
    require(kind != cudaMemcpyHostToHost && kind != cudaMemcpyDeviceToHost, cudaErrorInvalidMemcpyDirection);
    copy(placeIn(symbol, offset, bytes, stream), bytes, source, bytes, {bytes}, kind, stream, when);
  });
}

cudaError_t fromSymbol(void *target, const void *symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                       cudaStream_t stream, Return when) {
  return guarded([&] {
    require(kind != cudaMemcpyHostToHost && kind != cudaMemcpyHostToDevice, cudaErrorInvalidMemcpyDirection);
    copy(target, bytes, placeIn(symbol, offset, bytes, stream), bytes, {bytes}, kind, stream, when);
  });
}

} // namespace

cudaError_t cudaMemcpy(void *target, const void *source, size_t bytes, cudaMemcpyKind kind) {
  return cudaMemcpy2D(target, bytes, source, bytes, bytes, 1, kind);
}

cudaError_t cudaMemcpyAsync(void *target, const void *source, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return cudaMemcpy2DAsync(target, bytes, source, bytes, bytes, 1, kind, stream);
}

cudaError_t cudaMemcpy2D(void *target, size_t targetPitch, const void *source, size_t sourcePitch,
                         size_t rowBytes, size_t rows, cudaMemcpyKind kind) {
  return guarded([&] {
    copy(target, targetPitch, source, sourcePitch, {rowBytes, rows}, kind, nullptr, Return::WhenDone);
  });
}

cudaError_t cudaMemcpy2DAsync(void *target, size_t targetPitch, const void *source, size_t sourcePitch,
                              size_t rowBytes, size_t rows, cudaMemcpyKind kind, cudaStream_t stream) {
  return guarded([&] {
    copy(target, targetPitch, source, sourcePitch, {rowBytes, rows}, kind, stream, Return::AtOnce);
  });
}

cudaError_t cudaMemcpyPeer(void *target, int targetDevice, const void *source, int sourceDevice,
                           size_t bytes) {
  cudaError_t status = guarded([&] {
    Context::at(targetDevice).synchronize();
    Context::at(sourceDevice).synchronize();
  });
  return status != cudaSuccess ? status : cudaMemcpy(target, source, bytes, cudaMemcpyDeviceToDevice);
}

cudaError_t cudaMemcpyPeerAsync(void *target, int, const void *source, int, size_t bytes,
                                cudaStream_t stream) {
  return cudaMemcpyAsync(target, source, bytes, cudaMemcpyDeviceToDevice, stream);
}

cudaError_t cudaMemset(void *target, int byte, size_t bytes) {
  return cudaMemset2D(target, bytes, byte, bytes, 1);
}

cudaError_t cudaMemsetAsync(void *target, int byte, size_t bytes, cudaStream_t stream) {
  return cudaMemset2DAsync(target, bytes, byte, bytes, 1, stream);
}

cudaError_t cudaMemset2D(void *target, size_t pitch, int byte, size_t rowBytes, size_t rows) {
  return guarded([&] { fill(target, pitch, byte, {rowBytes, rows}, nullptr, Return::WhenDone); });
}

cudaError_t cudaMemset2DAsync(void *target, size_t pitch, int byte, size_t rowBytes, size_t rows,
                              cudaStream_t stream) {
  return guarded([&] { fill(target, pitch, byte, {rowBytes, rows}, stream, Return::AtOnce); });
}

cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol) {
  return guarded([&] { give(pointer, placeIn(symbol, 0, 0, nullptr)); });
}

cudaError_t cudaGetSymbolSize(size_t *bytes, const void *symbol) {
  return guarded([&] { give(bytes, findVariable(Context::current(), symbol).bytes); });
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *source, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return toSymbol(symbol, source, bytes, offset, kind, nullptr, Return::WhenDone);
}

cudaError_t cudaMemcpyFromSymbol(void *target, const void *symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  return fromSymbol(target, symbol, bytes, offset, kind, nullptr, Return::WhenDone);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *source, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  return toSymbol(symbol, source, bytes, offset, kind, stream, Return::AtOnce);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *target, const void *symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return fromSymbol(target, symbol, bytes, offset, kind, stream, Return::AtOnce);
}
