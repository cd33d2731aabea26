#pragma once
#pragma GCC system_header
// `__nv_bfloat16` and `__nv_bfloat162`.

#include "cuda_runtime.h"

#define __CUDA_BF16_H__

namespace __picket {

/// The upper half of a `float`.
struct BrainFormat {
  static PICKET_ANY_CODE unsigned short encode(float value) {
    unsigned bits = __builtin_bit_cast(unsigned, value);
    return value != value ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  }

  /// Rounds to an odd `float` first, which keeps the second rounding from seeing a false tie.
  static PICKET_ANY_CODE unsigned short encode(double value) {
    float nearest = value;
    unsigned bits = __builtin_bit_cast(unsigned, nearest);
    bits = (bits - (__builtin_fabs(nearest) > __builtin_fabs(value))) | (nearest != value);
    return encode(__builtin_bit_cast(float, bits));
  }

  static PICKET_ANY_CODE float decode(unsigned short bits) {
    return __builtin_bit_cast(float, unsigned(bits) << 16);
  }

#ifdef __CUDA__
  static PICKET_DEVICE_CODE unsigned short addAtomically(unsigned short *address, unsigned short bits) {
    unsigned short old = relaxed<AtomicOp::Load>(Scope::Device, address, bits), expected;
    do {
      expected = old;
      old = atomicCAS(address, expected, encode(decode(expected) + decode(bits)));
    } while (old != expected);
    return old;
  }
#endif
};

} // namespace __picket

#define PICKET_NARROW_FORMAT __picket::BrainFormat
#define PICKET_NARROW_NAME(before, after) before##bfloat16##after
#define PICKET_NARROW_TYPE(after) __nv_bfloat16##after
#include "detail/narrow_float.h"

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

PICKET_ANY_CODE __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 a) { return {a, a}; }
