#pragma once
// Work that moves bytes. Host memory must stay valid until the command has finished.

#include "runtime/Buffer.h"
#include "runtime/Queue.h"

namespace picket::runtime {

Work writeBuffer(BufferRange target, const void *source);
Work readBuffer(void *target, BufferRange source);
/// The ranges have one size, and do not overlap.
Work copyBuffer(BufferRange target, BufferRange source);
/// The pattern is copied. Its size divides the range's.
Work fillBuffer(BufferRange target, std::span<const std::byte> pattern);

/// Does work outside any queue, and waits for it.
void runNow(Device &device, const Work &work);

/// Where a box of bytes lies in memory.
struct BoxLayout {
  size_t offset = 0; ///< Of its first byte.
  size_t rowPitch = 0;
  size_t slicePitch = 0;
};

/// Calls `move(targetOffset, sourceOffset, bytes)` for each run of a box that is contiguous in both layouts.
/// `extent` counts bytes, rows and slices.
void forEachRun(Size3 extent, const BoxLayout &target, const BoxLayout &source,
                const std::function<void(size_t, size_t, size_t)> &move);

/// A box at `layout.offset` from `base`.
struct Box {
  Address base = 0;
  BoxLayout layout;
  bool onHost = false;
};

/// Copies a box in as few transfers as it can. At most one side is on the host.
void copyBox(Stream &stream, Size3 extent, Box target, Box source);

} // namespace picket::runtime
