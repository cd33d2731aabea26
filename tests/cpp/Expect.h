#pragma once
// GoogleTest's own macros take long to optimize, and these tests are compiled with -O2 and -O3 too.

#include <gtest/gtest.h>
#include <picket/algorithms.h>

#include <iomanip>

namespace picket::test {

/// The map x -> scale * x + shift. Composing two is associative, but does not commute.
struct Affine {
  constexpr Affine(uint32_t scale, uint32_t shift) : scale(scale), shift(shift) {}
  static constexpr Affine number(size_t index) {
    return {static_cast<uint32_t>(index * 6 + 3), static_cast<uint32_t>(index * index + 1)};
  }
  constexpr bool operator==(const Affine &) const = default;

  uint32_t scale, shift;
};

struct Compose {
  constexpr Affine operator()(Affine first, Affine then) const {
    return {first.scale * then.scale, first.shift * then.scale + then.shift};
  }
};

inline Affine composeRun(Affine total, size_t begin, size_t end) {
  for (; begin < end; ++begin)
    total = Compose()(total, Affine::number(begin));
  return total;
}

inline long double printable(Affine map) { return uint64_t{map.scale} << 32 | map.shift; }
inline long double printable(auto number) { return number; }

[[gnu::noinline]] inline bool expectSame(long double got, long double expected, size_t index,
                                         std::source_location where) {
  if (got != expected)
    ADD_FAILURE_AT(where.file_name(), where.line())
        << std::setprecision(20) << "value " << index << " is " << got << ", not " << expected;
  return got == expected;
}

template <class T>
void expect(const T &got, const std::type_identity_t<T> &expected,
            std::source_location where = std::source_location::current()) {
  expectSame(printable(got), printable(expected), 0, where);
}

/// Fails at the first element that is not `expected(index)`, which is asked for in order.
template <class T>
[[gnu::noinline]] void expectEach(const buffer<T> &got,
                                  const std::function<std::type_identity_t<T>(size_t)> &expected,
                                  std::source_location where = std::source_location::current()) {
  std::vector<T> values(got.size(), std::bit_cast<T>(std::array<char, sizeof(T)>()));
  got.read(values);
  for (size_t index = 0; index < values.size(); ++index)
    if (!expectSame(printable(values[index]), printable(expected(index)), index, where))
      return;
}

template <class T>
[[gnu::noinline]] buffer<T> generate(size_t size, T (*element)(size_t)) {
  std::vector<T> values;
  values.reserve(size);
  for (size_t index = 0; index < size; ++index)
    values.push_back(element(index));
  return {device(), values};
}

} // namespace picket::test
