#include "harness/DeviceTest.h"

#include <bit>
#include <cmath>

namespace picket::test {
namespace {

constexpr int items = 300;

/// Work-item `i` brings the value `x = i - 100`, or `i` for unsigned types.
struct Update {
  std::string type;
  std::string call; ///< On `p`.
  int64_t start = 0;
  int64_t result = 0;
};

constexpr int64_t sumOfIds = items * (items - 1) / 2;

const Update updates[] = {
    {"int", "atomic_fetch_add(p, x)", 5, 5 + sumOfIds - 100 * items},
    {"int", "atomic_fetch_sub_explicit(p, x, memory_order_release, SCOPE)", 0, 100 * items - sumOfIds},
    {"int", "atomic_fetch_min_explicit(p, x, memory_order_acquire, SCOPE)", 0, -100},
    {"int", "atomic_fetch_max_explicit(p, x, memory_order_relaxed, SCOPE)", -500, 199},
    {"uint", "atomic_fetch_max_explicit(p, -x, memory_order_acq_rel, SCOPE)", 0, UINT32_MAX},
    {"uint", "atomic_fetch_or(p, x)", 0, 511},
    {"uint", "atomic_fetch_and(p, ~x)", 1023, 512},
    {"uint", "atomic_fetch_xor(p, x + 1)", 0, items},
    {"long", "atomic_fetch_add(p, x << 33)", 1, 1 + ((sumOfIds - 100 * items) << 33)},
    {"long", "atomic_fetch_min(p, x * 0x100000000)", 0, -100 * 0x100000000},
    {"ulong", "atomic_fetch_min(p, (x + 1) << 40)", -1, int64_t{1} << 40},
    {"ulong", "ulong old = 0; while (!atomic_compare_exchange_weak(p, &old, old + x)) {}", 0, sumOfIds},
    {"float", "float old = 0; while (!atomic_compare_exchange_strong(p, &old, old + 1)) {}", 7, 7 + items},
    {"float", "atomic_fetch_add(p, 2.0f)", 1, 1 + 2 * items},
    {"float", "atomic_fetch_sub(p, x)", 0, 100 * items - sumOfIds},
    {"float", "atomic_fetch_max(p, x)", -7, 199},
    {"double", "atomic_fetch_add(p, 0.5)", 0, items / 2},
    {"double", "atomic_fetch_min(p, x)", 3, -100},
    {"half", "atomic_fetch_add(p, (half)1)", 0, items},
    {"half", "atomic_fetch_min(p, x)", 0, -100},
};

/// One kernel makes every update, each on a 64-bit slot of its own.
void expectUpdates(TestDevice &device, const std::string &space, const std::string &scope) {
  std::string first, each, last;
  for (size_t index = 0; index < std::size(updates); ++index) {
    const auto &[type, call, start, result] = updates[index];
    std::string open = "{ " + space + " atomic_" + type + " *p = (" + space + " atomic_" + type +
                       " *)(slots + " + std::to_string(index) + "); ";
    first += open + "atomic_store(p, (" + type + ")" + std::to_string(start) + "); }\n";
    each += open + type + " x = " + (type[0] == 'u' ? "i; " : "i - 100; ") + call + "; }\n";
    last += open + "out[" + std::to_string(index) + "] = atomic_load(p); }\n";
  }
  std::string wait = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n";
  Kernel kernel =
      device.build("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k(global long *out, " + space +
                       " long *slots) {\nint i = get_global_id(0);\nif (i == 0) {\n" + first + "}\n" + wait +
                       each + wait + "if (i == 0) {\n" + last + "}\n}",
                   "-cl-std=CL3.0 -DSCOPE=memory_scope_" + scope);
  Buffer<int64_t> out(device, std::size(updates), 0);
  if (space == "local")
    kernel.run(Global(items), Group(items), out, Local<int64_t>(out.size()));
  else
    kernel.run(Global(items), Group(items), out, Buffer<int64_t>(device, out.size(), 0));
  std::vector<int64_t> got = out.read();
  for (size_t index = 0; index < got.size(); ++index)
    EXPECT_EQ(got[index], updates[index].result)
        << updates[index].call << " on " << space << " " << updates[index].type;
}

DEVICE_TEST(atomic_updates_of_global_memory_lose_nothing) { expectUpdates(device, "global", "all_devices"); }

DEVICE_TEST(atomic_updates_of_local_memory_lose_nothing) { expectUpdates(device, "local", "work_group"); }

DEVICE_TEST(atomics_return_each_old_value_once) {
  Buffer<int> counters(device, 2, 0), tickets(device, items, -1), passed(device, items, -1);
  device
      .build(R"(kernel void k(global int *counters, global int *tickets, global int *passed) {
        int i = get_global_id(0);
        tickets[i] = atomic_inc(counters);
        passed[i] = atomic_xchg(counters + 1, i + 1);
      })")
      .run(Global(items), Group(50), counters, tickets, passed);
  for (auto [buffer, last] : {std::pair(&tickets, 0), std::pair(&passed, 1)}) {
    std::vector<int> seen = buffer->read();
    seen.push_back(counters.read()[last]);
    std::ranges::sort(seen);
    for (int value = 0; value <= items; ++value)
      ASSERT_EQ(seen[value], value);
  }
}

DEVICE_TEST(atomic_additions_of_floats_keep_subnormal_numbers) {
  std::vector<float> starts, addends;
  std::vector<float> values{0, 1};
  for (int exponent : {-149, -127, -126, -125, -103, -102, -101, -100, -99})
    for (float power = std::ldexp(1.0F, exponent);
         float value : {std::nextafter(power, 0.0F), power, std::nextafter(power, 1.0F)})
      values.insert(values.end(), {value, -value});
  for (float start : values)
    for (float addend : values) {
      starts.push_back(start);
      addends.push_back(addend);
    }
  for (std::string call :
       {"atomic_fetch_add(p, x)", "atomic_fetch_sub_explicit(p, -x, memory_order_relaxed)"}) {
    Buffer<float> sums(device, starts), found(device, addends);
    device
        .build("kernel void k(global atomic_float *p, global float *io) {"
               "p += get_global_id(0); io += get_global_id(0); float x = *io; *io = " +
                   call + "; }",
               "-cl-std=CL3.0")
        .run(Global(starts.size()), Group(values.size()), sums, found);
    EXPECT_EQ(found.read(), starts) << call;
    std::vector<float> got = sums.read();
    for (size_t i = 0; i < got.size(); ++i)
      ASSERT_EQ(std::bit_cast<uint32_t>(got[i]), std::bit_cast<uint32_t>(starts[i] + addends[i]))
          << call << " of " << starts[i] << " and " << addends[i];
  }
}

DEVICE_TEST(contended_additions_of_subnormal_numbers_lose_nothing) {
  Buffer<int> bits(device, 1, 0);
  device
      .build(R"(kernel void k(global atomic_float *sum) {
        atomic_fetch_add_explicit(sum, as_float((int)get_global_id(0) % 3), memory_order_relaxed);
      })",
             "-cl-std=CL3.0")
      .run(Global(items), Group(100), bits);
  EXPECT_EQ(bits.read()[0], items);
}

DEVICE_TEST(wrapping_counters_wrap) {
  Buffer<unsigned> counters(device, 2, 0);
  device
      .build(R"(extern "C" __global__ void k(unsigned *c) { atomicInc(c, 6); atomicDec(c + 1, 6); })",
             "-x cuda")
      .run(Global(items), Group(100), counters);
  EXPECT_EQ(counters.read(), (std::vector<unsigned>{items % 7, 7 - items % 7}));
}

DEVICE_TEST(atomics_follow_generic_pointers_to_either_space) {
  Buffer<int> out(device, 5, 0);
  device
      .build(R"(kernel void k(global atomic_int *out) {
        local atomic_int near;
        int own = 0, i = get_local_id(0);
        if (i == 0) atomic_store(&near, 0);
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_int *p = i % 4 ? (atomic_int *)&near : (atomic_int *)out;
        atomic_fetch_add(p, 1);
        int *q = i % 8 ? (int *)p : &own;
        atomic_fetch_add(out + (to_global(q) ? 2 : to_local(q) ? 3 : 4), 1);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i == 0) atomic_store(out + 1, atomic_load(&near));
      })",
             "-cl-std=CL3.0")
      .run(Global(40), Group(40), out);
  EXPECT_EQ(out.read(), (std::vector{10, 30, 5, 30, 5}));
}

} // namespace
} // namespace picket::test
