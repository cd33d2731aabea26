#pragma once
// Operators for reductions and scans. Any associative function object serves, but Picket knows that these,
// and their namesakes in <functional>, may also be reordered on numbers.

#include <picket/detail/intrinsics.h>

#include <functional>
#include <limits>
#include <type_traits>

namespace picket {

using plus = std::plus<>;

/// Of two equal values it returns the first. A NaN loses against any number.
struct minimum {
  template <class T>
  constexpr T operator()(const T &left, const T &right) const {
    if constexpr (std::is_floating_point_v<T>)
      return right < left || __builtin_isnan(left) ? right : left;
    else
      return right < left ? right : left;
  }
};

/// Of two equal values it returns the first. A NaN loses against any number.
struct maximum {
  template <class T>
  constexpr T operator()(const T &left, const T &right) const {
    if constexpr (std::is_floating_point_v<T>)
      return left < right || __builtin_isnan(left) ? right : left;
    else
      return left < right ? right : left;
  }
};

namespace detail {

template <class Op, template <class> class Standard, class T>
concept standard_operator = std::is_same_v<Op, Standard<void>> || std::is_same_v<Op, Standard<T>>;

template <class Op, class T>
consteval combine recognize() {
  if (!std::is_arithmetic_v<T> || std::is_same_v<T, bool>)
    return combine::none;
  if (std::is_same_v<Op, minimum>)
    return std::is_signed_v<T> ? combine::min : combine::unsigned_min;
  if (std::is_same_v<Op, maximum>)
    return std::is_signed_v<T> ? combine::max : combine::unsigned_max;
  return standard_operator<Op, std::plus, T>         ? combine::add
         : standard_operator<Op, std::multiplies, T> ? combine::mul
         : standard_operator<Op, std::bit_and, T>    ? combine::bit_and
         : standard_operator<Op, std::bit_or, T>     ? combine::bit_or
         : standard_operator<Op, std::bit_xor, T>    ? combine::bit_xor
                                                     : combine::none;
}

/// An operator that commutes on `T` and has an identity there.
template <class Op, class T>
concept known_operator = recognize<Op, T>() != combine::none;

template <class Op, class T>
  requires known_operator<Op, T>
consteval T identity_of() {
  using limits = std::numeric_limits<T>;
  switch (recognize<Op, T>()) {
  case combine::add: return -T(0); // 0.0 would turn a sum of -0.0 into 0.0.
  case combine::mul: return 1;
  case combine::min:
  case combine::unsigned_min: return limits::has_quiet_NaN ? limits::quiet_NaN() : limits::max();
  case combine::max:
  case combine::unsigned_max: return limits::has_quiet_NaN ? limits::quiet_NaN() : limits::lowest();
  case combine::bit_and: return T(-1);
  default: return 0;
  }
}

} // namespace detail
} // namespace picket
