#pragma once
#pragma GCC system_header

#ifdef __CUDA__

#include "../cooperative_groups.h"

namespace cooperative_groups {

#define PICKET_GROUP_OPERATOR(name, result)                                                                  \
  template <class Value>                                                                                     \
  struct name {                                                                                              \
    PICKET_DEVICE_CODE Value operator()(Value a, Value b) const { return result; }                           \
  };
PICKET_GROUP_OPERATOR(plus, a + b)
PICKET_GROUP_OPERATOR(less, b < a ? b : a)
PICKET_GROUP_OPERATOR(greater, a < b ? b : a)
PICKET_GROUP_OPERATOR(bit_and, a &b)
PICKET_GROUP_OPERATOR(bit_or, a | b)
PICKET_GROUP_OPERATOR(bit_xor, a ^ b)
#undef PICKET_GROUP_OPERATOR

/// For a coalesced group or a tile within a warp.
template <class Group, class Value, class Operator = plus<Value>>
PICKET_DEVICE_CODE Value inclusive_scan(const Group &group, Value value, Operator op = {}) {
#pragma unroll
  for (unsigned distance = 1; distance < warpSize; distance *= 2) {
    if (distance < group.size()) {
      Value earlier = group.shfl_up(value, distance);
      if (group.thread_rank() >= distance)
        value = op(earlier, value);
    }
  }
  return value;
}

/// The first thread gets `Value{}`.
template <class Group, class Value, class Operator = plus<Value>>
PICKET_DEVICE_CODE Value exclusive_scan(const Group &group, Value value, Operator op = {}) {
  Value earlier = group.shfl_up(inclusive_scan(group, value, op), 1);
  return group.thread_rank() == 0 ? Value{} : earlier;
}

} // namespace cooperative_groups

#endif
