#pragma once
// Running lists of OpenCL C expressions, all in one kernel.

#include "harness/DeviceTest.h"

namespace picket::test {

template <class T>
inline constexpr const char *typeName = nullptr;
template <>
inline constexpr const char *typeName<int8_t> = "char";
template <>
inline constexpr const char *typeName<uint8_t> = "uchar";
template <>
inline constexpr const char *typeName<int16_t> = "short";
template <>
inline constexpr const char *typeName<uint16_t> = "ushort";
template <>
inline constexpr const char *typeName<int32_t> = "int";
template <>
inline constexpr const char *typeName<uint32_t> = "uint";
template <>
inline constexpr const char *typeName<int64_t> = "long";
template <>
inline constexpr const char *typeName<uint64_t> = "ulong";
template <>
inline constexpr const char *typeName<_Float16> = "half";
template <>
inline constexpr const char *typeName<float> = "float";
template <>
inline constexpr const char *typeName<double> = "double";

inline const std::string enableHalf = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";

template <class T>
struct Operands {
  T x{}, y{}, z{};
};

/// Evaluates each case's `expression` of `x`, `y` and `z`, whose type is `T`, for all operands. A work-item
/// takes one set of operands. The expressions may use the variables `T t` and `int i`. The result is by case,
/// then by operands.
template <class Result, class T>
std::vector<std::vector<Result>> evaluate(TestDevice &device, const auto &cases,
                                          const std::vector<Operands<T>> &operands,
                                          const std::string &options = "") {
  std::string source = enableHalf + "typedef " + typeName<T> + " T; kernel void k(global T *in, global " +
                       typeName<Result> +
                       " *out) { size_t id = get_global_id(0), count = get_global_size(0);\n"
                       "T x = in[3 * id], y = in[3 * id + 1], z = in[3 * id + 2], t; int i; out += id;\n";
  for (const auto &each : cases)
    source += "*out = (" + std::string(each.expression) + "); out += count;\n";
  Buffer<Result> out(device, std::size(cases) * operands.size());
  device.build(source + "}", "-w " + options)
      .run(Global(operands.size()), Group(), Buffer(device, operands), out);

  std::vector<Result> all = out.read();
  std::vector<std::vector<Result>> byCase;
  for (auto first = all.begin(); first != all.end(); first += operands.size())
    byCase.emplace_back(first, first + operands.size());
  return byCase;
}

/// Expects each of `facts` to hold in all work-items of two groups, in turn, after the statements `setUp`.
/// Those may use `global int *memory`, which has 128 zeros for each group. `SAME(a, b)` compares bits, and
/// vectors too.
void expectFacts(TestDevice &device, const std::string &setUp, const std::vector<std::string> &facts,
                 size_t groupSize = 1);

} // namespace picket::test
