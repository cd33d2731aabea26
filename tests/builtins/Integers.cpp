// Integer functions and conversions give exactly what wider arithmetic does.
#include "Evaluate.h"

#include <cfenv>

using namespace picket::test;

namespace {

using Wide = __int128;

template <class T>
T saturated(auto value) {
  using Limits = std::numeric_limits<T>;
  return value >= Limits::max()   ? Limits::max()
         : value <= Limits::min() ? Limits::min()
                                  : static_cast<T>(value);
}

template <class T, class Result = T>
struct Case {
  std::string expression;
  std::function<Result(T, T, T)> exact;
};
#define IS(formula) [=]([[maybe_unused]] T x, [[maybe_unused]] T y, [[maybe_unused]] T z) { return formula; }

template <class T, class Result>
void expectExact(TestDevice &device, const std::vector<Case<T, Result>> &cases,
                 const std::vector<T> &values) {
  std::vector<Operands<T>> operands;
  operands.reserve(values.size() * values.size());
  for (size_t at = 0; at < values.size() * values.size(); ++at)
    operands.push_back(
        {values[at % values.size()], values[at / values.size()], values[at * 7 / 3 % values.size()]});
  auto results = evaluate<Result>(device, cases, operands, "-cl-std=CL3.0");
  for (size_t index = 0; index < cases.size(); ++index) {
    std::vector<Result> expected;
    expected.reserve(operands.size());
    for (auto [x, y, z] : operands)
      expected.push_back(cases[index].exact(x, y, z));
    EXPECT_TRUE(sameValues(results[index], expected)) << cases[index].expression << " of " << typeName<T>;
  }
}

template <class T>
std::vector<T> hardIntegers() {
  std::vector<T> values;
  for (uint64_t pattern : {0UL, 1UL, 2UL, 77UL, 0x80UL, 0x7fffUL, 65519UL, 0x1000001UL, 0x80000000UL,
                           0x9e3779b97f4a7c15UL, 1UL << 63})
    values.insert(values.end(), {static_cast<T>(pattern), static_cast<T>(~pattern)});
  return values;
}

template <class T>
void expectIntegerFunctions(TestDevice &device) {
  using Bits = std::make_unsigned_t<T>;
  using Product = std::conditional_t<std::is_signed_v<T>, Wide, unsigned __int128>;
  constexpr int width = 8 * sizeof(T);
  expectExact<T, T>(device,
                    {{"abs(x)", IS(x < 0 ? -Wide(x) : x)},
                     {"abs_diff(x, y)", IS(x < y ? Wide(y) - x : Wide(x) - y)},
                     {"add_sat(x, y)", IS(saturated<T>(Wide(x) + y))},
                     {"sub_sat(x, y)", IS(saturated<T>(Wide(x) - y))},
                     {"hadd(x, y)", IS((Wide(x) + y) >> 1)},
                     {"rhadd(x, y)", IS((Wide(x) + y + 1) >> 1)},
                     {"clamp(x, min(y, z), max(y, z))", IS(std::clamp(x, std::min(y, z), std::max(y, z)))},
                     {"mad_hi(x, y, z)", IS((Product(x) * y >> width) + z)},
                     {"mad_sat(x, y, z)", IS(saturated<T>(Product(x) * y + z))},
                     {"clz(x)", IS(std::countl_zero(Bits(x)))},
                     {"ctz(x)", IS(std::countr_zero(Bits(x)))},
                     {"popcount(x)", IS(std::popcount(Bits(x)))},
                     {"rotate(x, y)", IS(std::rotl(Bits(x), y & (width - 1)))}},
                    hardIntegers<T>());
}

constexpr std::pair<const char *, int> roundings[] = {
    {"_rte", FE_TONEAREST}, {"_rtz", FE_TOWARDZERO}, {"_rtp", FE_UPWARD}, {"_rtn", FE_DOWNWARD}};

template <class Target>
long double converted(long double exact, int rounding) {
#pragma STDC FENV_ACCESS ON
  std::fesetround(rounding);
  long double result = 0;
  if constexpr (std::is_integral_v<Target>)
    result = std::isnan(exact) ? 0 : saturated<Target>(nearbyintl(exact));
  else
    result = static_cast<Target>(exact);
  std::fesetround(FE_TONEAREST);
  return result;
}

/// A result is compared by its bits.
template <class Target, class T>
void addConversions(std::vector<Case<T, uint64_t>> &cases) {
  using Bits =
      std::conditional_t<sizeof(Target) == 1, uint8_t,
                         std::conditional_t<sizeof(Target) == 2, uint16_t,
                                            std::conditional_t<sizeof(Target) == 4, uint32_t, uint64_t>>>;
  for (auto [suffix, rounding] : roundings) {
    std::string call = std::string("convert_") + typeName<Target> +
                       (std::is_integral_v<Target> ? "_sat" : "") + suffix + "(x)";
    cases.push_back({std::string("x != x && (") + typeName<Target> + ")0.5f ? 0 : as_" + typeName<Bits> +
                         "(" + call + ")",
                     IS(std::isnan(static_cast<long double>(x))
                            ? Bits{0}
                            : std::bit_cast<Bits>(static_cast<Target>(converted<Target>(x, rounding))))});
  }
}

template <class T>
void expectConversions(TestDevice &device, const std::vector<T> &values) {
  std::vector<Case<T, uint64_t>> cases;
  [&]<class... Targets>(Targets...) {
    (addConversions<Targets>(cases), ...);
  }(int8_t{}, uint16_t{}, int32_t{}, uint32_t{}, int64_t{}, uint64_t{}, _Float16{}, float{}, double{});
  expectExact(device, cases, values);
}

template <class T>
std::vector<T> hardReals() {
  std::vector<T> values;
  for (double size : {0.0, 1e-300, 3e-8, 0.5, 1 + 0x1p-11 + 0x1p-40, 2.5, 127.5, 65519.0, 0x1p31 - 0.5,
                      0x1p32, 0x1p63, 1e300, HUGE_VAL, double{NAN}})
    values.insert(values.end(), {static_cast<T>(size), static_cast<T>(-size)});
  return values;
}

} // namespace

DEVICE_TEST(integer_functions_are_exact) {
  expectIntegerFunctions<int8_t>(device);
  expectIntegerFunctions<uint16_t>(device);
  expectIntegerFunctions<int32_t>(device);
  expectIntegerFunctions<int64_t>(device);
  expectIntegerFunctions<uint64_t>(device);
}

DEVICE_TEST(conversions_round_and_saturate) {
  expectConversions(device, hardIntegers<int32_t>());
  expectConversions(device, hardIntegers<uint64_t>());
  expectConversions(device, hardReals<_Float16>());
  expectConversions(device, hardReals<float>());
  expectConversions(device, hardReals<double>());
}

DEVICE_TEST(bit_fields_may_be_empty_or_whole) {
  expectFacts(device, "",
              {"bitfield_insert(0xffffu, 0x12u, 4, 8) == 0xf12f", "bitfield_insert(1, 7, 0, 32) == 7",
               "bitfield_insert(1, 7, 32, 0) == 1",
               "SAME(bitfield_extract_signed((uchar2)(0xe0, 0x60), 4, 4), ((char2)(-2, 6)))",
               "bitfield_extract_unsigned(-1l, 60, 4) == 15", "bitfield_extract_signed(-1, 3, 0) == 0",
               "bit_reverse((ushort)3) == 0xc000", "upsample((char)-1, (uchar)0x80) == -128",
               "mad24(-3, 5, 1) == -14"});
}
