#pragma once
// A view holds the address of a buffer on its device. These turn such an address back into the buffer, which
// is how a command knows what to keep alive, and what is not a buffer at all.

#include "runtime/Buffer.h"

namespace picket::api {

/// From `address` to the end of the live buffer that holds it. Throws InvalidArgument, with a message that
/// starts with `subject`, unless that buffer is on `device` and has at least `bytes` there.
runtime::BufferRange findBuffer(runtime::Device &device, const void *address, size_t bytes,
                                std::string_view subject);

/// Whether a live buffer holds the byte at `address`.
bool isInBuffer(const void *address);

} // namespace picket::api
