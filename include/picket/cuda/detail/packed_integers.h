#pragma once
// The functions that treat a word as two 16-bit or four 8-bit integers.

#include "integers.h"

namespace __picket {

template <class Field, bool Summed, class Function>
PICKET_DEVICE_CODE unsigned mapFields(unsigned first, unsigned second, Function function) {
  constexpr unsigned bits = 8 * sizeof(Field);
  unsigned total = 0;
#pragma unroll
  for (unsigned shift = 0; shift < 32; shift += bits) {
    unsigned result = function(Field(first >> shift), Field(second >> shift));
    total += Summed ? result : result % (1u << bits) << shift;
  }
  return total;
}

template <class Field>
PICKET_DEVICE_CODE int saturate(int value) {
  constexpr int count = 1 << 8 * sizeof(Field), least = Field(-1) < 0 ? -count / 2 : 0;
  return min(max(value, least), least + count - 1);
}

} // namespace __picket

/// `result` is an expression of the fields `a` and `b`. It is stored into its field, or added to the total.
#define PICKET_FIELDS(name, Field, summed, result)                                                           \
  template <class Type = Field>                                                                              \
  PICKET_DEVICE_CODE unsigned name(unsigned first, unsigned second = 0) {                                    \
    return __picket::mapFields<Type, summed>(first, second,                                                  \
                                             [](int a, int b) PICKET_LAMBDA { return result; });             \
  }
#define PICKET_SIGNED(name, ...)                                                                             \
  PICKET_FIELDS(name##2, short, __VA_ARGS__) PICKET_FIELDS(name##4, signed char, __VA_ARGS__)
#define PICKET_UNSIGNED(name, ...)                                                                           \
  PICKET_FIELDS(name##2, unsigned short, __VA_ARGS__) PICKET_FIELDS(name##4, unsigned char, __VA_ARGS__)
#define PICKET_EITHER(name, suffix, ...)                                                                     \
  PICKET_SIGNED(name##s##suffix, __VA_ARGS__) PICKET_UNSIGNED(name##u##suffix, __VA_ARGS__)
#define PICKET_COMPARISON(define, name, op)                                                                  \
  define(__vcmp##name, false, -(a op b)) define(__vset##name, false, a op b)
#define PICKET_ORDERING(name, op)                                                                            \
  PICKET_COMPARISON(PICKET_SIGNED, name##s, op) PICKET_COMPARISON(PICKET_UNSIGNED, name##u, op)

PICKET_SIGNED(__vabs, false, abs(a))
PICKET_SIGNED(__vabsss, false, __picket::saturate<Type>(abs(a)))
PICKET_SIGNED(__vneg, false, -a)
PICKET_SIGNED(__vnegss, false, __picket::saturate<Type>(-a))
PICKET_SIGNED(__vadd, false, a + b)
PICKET_SIGNED(__vsub, false, a - b)
PICKET_UNSIGNED(__vhaddu, false, (a + b) / 2)
PICKET_EITHER(__vadd, s, false, __picket::saturate<Type>(a + b))
PICKET_EITHER(__vsub, s, false, __picket::saturate<Type>(a - b))
PICKET_EITHER(__vavg, , false, (a + b + (a + b >= 0)) >> 1)
PICKET_EITHER(__vmin, , false, min(a, b))
PICKET_EITHER(__vmax, , false, max(a, b))
PICKET_EITHER(__vabsdiff, , false, abs(a - b))
PICKET_EITHER(__vsad, , true, abs(a - b))
PICKET_COMPARISON(PICKET_SIGNED, eq, ==)
PICKET_COMPARISON(PICKET_SIGNED, ne, !=)
PICKET_ORDERING(lt, <)
PICKET_ORDERING(le, <=)
PICKET_ORDERING(gt, >)
PICKET_ORDERING(ge, >=)

#undef PICKET_ORDERING
#undef PICKET_COMPARISON
#undef PICKET_EITHER
#undef PICKET_UNSIGNED
#undef PICKET_SIGNED
#undef PICKET_FIELDS
