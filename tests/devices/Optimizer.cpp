// Kernels that go wrong if the optimizer treats a group like one thread. tests/lit/ir/optimizer-safety.ll
// checks the same on the IR.

#include "harness/DeviceTest.h"

namespace picket::test {
namespace {

/// Runs one group of 70, in which every work-item must end with `result` equal to `expected`.
void expectEveryoneGets(TestDevice &device, int expected, const std::string &body) {
  Buffer<int> out(device, 70, -1), data(device, 70, 1);
  device
      .build("#define wait() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)\n"
             "int twice(global int *restrict p, bool leader) {\n"
             "  int before = *p; wait(); if (leader) *p = 8; wait(); return *p - before;\n}\n"
             "kernel void k(global int *restrict out, global int *restrict data, int three) {\n"
             "  local int shared;\n  int i = get_local_id(0), result = 0;\n  bool leader = i == 41;\n" +
                 body + "\n  out[i] = result;\n}",
             "-cl-std=CL3.0")
      .run(Global(70), Group(70), out, data, 3);
  EXPECT_TRUE(sameValues(out.read(), std::vector(70, expected)));
}

DEVICE_TEST(a_load_stays_behind_the_barrier_that_follows_a_leaders_store) {
  expectEveryoneGets(device, 7, "if (leader) shared = 7; wait(); result = shared;");
}

DEVICE_TEST(accesses_stay_inside_a_loop_with_a_barrier) {
  expectEveryoneGets(device, 11 + 12 + 13, R"(for (int n = 1; n <= three; ++n) {
    if (leader) { shared = n; data[0] = 10; }
    wait(); result += shared + data[0]; wait(); })");
}

DEVICE_TEST(a_store_that_others_read_is_not_dead) {
  expectEveryoneGets(device, 5, "data[i] = 5; wait(); result = data[69 - i]; wait(); data[i] = 6;");
}

DEVICE_TEST(a_barrier_between_two_tests_of_one_condition_stays_one_barrier) {
  expectEveryoneGets(device, 4, R"(if (i & 1) data[i] = 4;
    wait();
    if (i & 1) result = 4; else result = data[i + 1];)");
}

DEVICE_TEST(restrict_does_not_hide_another_work_items_store) {
  expectEveryoneGets(device, 7, "result = twice(data, leader);");
}

DEVICE_TEST(a_broadcast_value_need_only_be_written_in_its_source) {
  expectEveryoneGets(
      device, 1,
      "int ticket; if (leader) ticket = atomic_inc(data); result = work_group_broadcast(ticket, 41);");
}

DEVICE_TEST(lanes_that_enter_a_loop_at_different_places_count_their_own_laps) {
  expectEveryoneGets(device, 4, R"(int laps = 0;
    if (data[i] + i % 3 == 1) goto middle;
  top:
    if (i < 44) data[i] = data[i] * 5 + 1;
  middle:
    result += 1;
    if (laps++ < three) goto top;)");
}

DEVICE_TEST(the_high_half_of_a_product_is_multiplied_as_such) {
  // `data` holds ones, so the high half is 2 each time.
  expectEveryoneGets(device, 3, R"(uint factor = 0xfffffffcu + three;
    #pragma unroll 1
    for (int n = 0; n < three; ++n)
      result += (uint)((data[n] + 2ul) * factor >> 32) * 0xaaaaaaabu == 0x55555556u;)");
}

DEVICE_TEST(two_arguments_may_be_one_buffer_after_a_launch_in_which_they_were_not) {
  Kernel kernel = device.build(R"(kernel void k(global const int *in, global int *out) {
    int i = get_local_id(0), before = in[63 - i];
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[i] = 10;
    barrier(CLK_GLOBAL_MEM_FENCE);
    int after = in[63 - i];
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[i] = after - before;
  })");
  Buffer<int> one(device, 64, 1), other(device, 64, 1);
  kernel.run(Global(64), Group(64), one, other);
  EXPECT_TRUE(sameValues(other.read(), std::vector(64, 0)));
  kernel.run(Global(64), Group(64), one, one);
  EXPECT_TRUE(sameValues(one.read(), std::vector(64, 9)));
}

DEVICE_TEST(a_guarded_load_in_an_unrolled_loop_stays_guarded) {
  // Without their guards, the later loads would be terabytes away.
  Kernel kernel = device.build(R"(kernel void k(global const int *in, global int *out, long n, long stride) {
    int sum = 0;
    for (long i = get_global_id(0); i < n; i += stride)
      if (i % 3 != 2) sum += in[i];
    out[get_global_id(0)] = sum;
  })");
  Buffer<int> in(device, 23, 1), out(device, 3, -1);
  kernel.run(Global(3), Group(3), in, out, int64_t{23}, int64_t{1} << 42);
  EXPECT_EQ(out.read(), (std::vector{1, 1, 0}));
  kernel.run(Global(3), Group(3), in, out, int64_t{22}, int64_t{3});
  EXPECT_EQ(out.read(), (std::vector{8, 7, 0}));
}

DEVICE_TEST(a_load_under_a_condition_stays_before_the_store_that_follows_it) {
  Kernel kernel = device.build(R"(
    #define SWAP(i) { int v = b[i]; if (v > 0) { int old = a[i]; a[i] = v; v = old; } b[i] = v; }
    kernel void by_items(global int *a, global int *b) { SWAP(get_global_id(0)) }
    kernel void in_a_loop(global int *a, global int *b, int n) { for (int i = 0; i < n; ++i) SWAP(i) })");
  constexpr int size = 256;
  std::vector<int> given(size), expected(size);
  for (int i = 0; i < size; ++i) {
    given[i] = i % 3;
    expected[i] = i % 3 ? -1 : 0;
  }
  Buffer<int> a(device, size, -1), b(device, given);
  kernel["by_items"].run(Global(size), Group(64), a, b);
  EXPECT_TRUE(sameValues(b.read(), expected));
  Buffer<int> c(device, size, -1), d(device, given);
  kernel["in_a_loop"].run(Global(1), Group(1), c, d, size);
  EXPECT_TRUE(sameValues(d.read(), expected));
}

} // namespace
} // namespace picket::test
