#include "harness/DeviceTest.h"

#include <csignal>

using namespace picket::test;
using testing::HasSubstr;
using testing::ThrowsMessage;

namespace {

DEVICE_TEST(lanes_of_one_vector_can_take_a_lock_in_turn) {
  Buffer<int> state(device, 2, 0);
  device
      .build(R"(
    kernel void k(global int *state) {
      while (atomic_cmpxchg(state, 0, 1) != 0) {}
      mem_fence(CLK_GLOBAL_MEM_FENCE);
      state[1] += 1;
      mem_fence(CLK_GLOBAL_MEM_FENCE);
      atomic_xchg(state, 0);
    })")
      .run(Global(200), Group(50), state);
  EXPECT_EQ(state.read(), (std::vector{0, 200}));
}

DEVICE_TEST(a_load_of_one_address_may_differ_between_work_items) {
  Kernel kernel = device.build(R"(
    kernel void hoisted(global int *out) {
      local int total;
      int i = get_local_id(0);
      if (i == 0)
        total = out[0];
      barrier(CLK_LOCAL_MEM_FENCE);
      int old = i == 0 ? total : i;
      if (i == 0)
        total = old + 100;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[i] = old + total - 100;
    }
    kernel void handed_over(global int *out) {
      local atomic_int serving;
      local int counter;
      int i = get_local_id(0);
      if (i == 0) {
        atomic_init(&serving, 0);
        counter = 0;
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      while (atomic_load(&serving) != i) {}
      int mine = counter++;
      atomic_store(&serving, i + 1);
      barrier(CLK_LOCAL_MEM_FENCE);
      out[i] = mine;
    })",
                               "-cl-std=CL3.0");
  std::vector<int> ids(128);
  std::iota(ids.begin(), ids.end(), 0);
  for (const char *name : {"hoisted", "handed_over"}) {
    Buffer<int> out(device, 128, 0);
    kernel[name].run(Global(128), Group(128), out);
    EXPECT_TRUE(sameValues(out.read(), ids)) << name;
  }
}

DEVICE_TEST(a_compare_exchange_can_wait_for_a_value_from_a_table) {
  Buffer<int> next(device, 1, 0);
  device
      .build(R"(
    kernel void k(global atomic_int *next) {
      local int rank[64];
      int i = get_local_id(0), expected;
      rank[63 - i] = i;
      barrier(CLK_LOCAL_MEM_FENCE);
      do
        expected = rank[i];
      while (!atomic_compare_exchange_strong(next, &expected, expected + 1));
    })",
             "-cl-std=CL3.0")
      .run(Global(64), Group(64), next);
  EXPECT_EQ(next.read()[0], 64);
}

DEVICE_TEST(private_arrays_of_a_sub_group_in_lockstep_stay_apart_like_scalar_code) {
  Buffer<int> out(device, 64, 1);
  device
      .build(R"(
    __attribute__((intel_reqd_sub_group_size(32))) kernel void k(global int *out) {
      volatile local int index[64];
      int i = get_local_id(0), values[8];
      for (int k = 0; k < 8; ++k)
        values[k] = i + 1000 * k;
      index[i] = out[i];
      out[i] = values[index[i]] - i;
    })")
      .run(Global(64), Group(64), out);
  EXPECT_EQ(out.read(), std::vector(64, 1000));
}

DEVICE_TEST(a_sub_group_is_whole_again_after_one_lane_has_waited) {
  Buffer<int> out(device, 64, 0);
  device
      .build(R"(
    __attribute__((intel_reqd_sub_group_size(16)))
    kernel void k(global int *out, int rounds) {
      local atomic_int turn;
      if (get_local_id(0) == 0)
        atomic_store(&turn, 0);
      barrier(CLK_LOCAL_MEM_FENCE);
      int sum = 0;
      for (int round = 0; round < rounds; ++round) {
        int seen = 0, mine = 4 * round + 3 - get_sub_group_id();
        if (get_sub_group_local_id() == 5) {
          while ((seen = atomic_load(&turn)) != mine) {}
          atomic_store(&turn, mine + 1);
        }
        sum += sub_group_reduce_add(seen + 1);
      }
      out[get_local_id(0)] = sum;
    })",
             "-cl-std=CL3.0")
      .run(Global(64), Group(64), out, 3);
  std::vector<int> got = out.read();
  for (int i = 0; i < 64; ++i)
    EXPECT_EQ(got[i], 3 * 16 + 3 * (3 - i / 16) + 12) << "item " << i;
}

DEVICE_TEST(a_short_group_runs_in_its_place_in_the_order_of_groups) {
  Buffer<int> done(device, 1, 0);
  device
      .build(R"(
    kernel void k(global atomic_int *done) {
      int group = get_group_id(1) * get_num_groups(0) + get_group_id(0);
      if (get_local_linear_id() == 0) {
        while (atomic_load(done) != group) {}
        atomic_store(done, group + 1);
      }
    })",
             "-cl-std=CL3.0")
      .run(Global(10, 7), Group(4, 2), done);
  EXPECT_EQ(done.read()[0], 12);
}

DEVICE_TEST(items_that_leave_a_streaming_loop_early_wait_for_the_others) {
  Kernel kernel = device.build(R"(
    kernel void k(global const int *in, global int *total, int n) {
      int sum = 0;
      for (int i = get_global_id(0); i < n; i += get_global_size(0))
        sum += in[i];
      sum = sub_group_reduce_add(sum);
      if (get_sub_group_local_id() == 0)
        atomic_add(total, sum);
    })",
                               "-cl-std=CL3.0");
  std::vector<int> values(4000);
  std::iota(values.begin(), values.end(), 0);
  for (int n : {0, 5, 4 * 256, 4 * 256 + 21, 4000}) {
    Buffer<int> total(device, 1, 0);
    kernel.run(Global(256), Group(128), Buffer<int>(device, values), total, n);
    EXPECT_EQ(total.read()[0], n * (n - 1) / 2) << "n = " << n;
  }
}

DEVICE_TEST(merged_atomics_give_each_lane_its_own_old_value) {
  Buffer<int> out(device, 100, -1);
  device
      .build(R"(
    kernel void k(global int *out, global const int *bins) {
      local int counts[2];
      int i = get_local_id(0);
      if (i < 2)
        counts[i] = 50 * i;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[atomic_inc(&counts[bins[i / 50]])] = i / 50;
    })")
      .run(Global(100), Group(100), out, Buffer<int>(device, {0, 1}));
  std::vector<int> expected(50, 0);
  expected.resize(100, 1);
  EXPECT_TRUE(sameValues(out.read(), expected));
}

DEVICE_TEST(a_kernel_that_cannot_see_its_groups_runs_each_item_once_in_any_grouping) {
  Buffer<int> out(device, 3 * 1009 + 300, 0);
  device.build("kernel void k(global int *out) { out[get_global_id(1) * 1009 + get_global_id(0) - 5] += 1; }")
      .run(Global(1009, 3).from(5), Group(1, 1), out);
  std::vector<int> expected(3 * 1009, 1);
  expected.resize(out.size(), 0);
  EXPECT_TRUE(sameValues(out.read(), expected));
}

DEVICE_TEST(dividing_by_zero_does_not_end_the_process) {
  Kernel kernel = device.build(R"(
    kernel void k(global long *out, int zero, int lowest) {
      int i = get_global_id(0);
      out[2 * i] = i / zero + (long)i % zero + lowest / (zero - 1) + lowest % (i - 1);
      out[2 * i + 1] = (i + 2) / (zero - 1);
    })");
  for (int group : {1, 8}) {
    Buffer<int64_t> out(device, 16, 0);
    kernel.run(Global(8), Group(group), out, 0, INT32_MIN);
    EXPECT_EQ(out.read()[15], -9);
  }
}

DEVICE_TEST(a_wild_access_fails_the_launch_even_if_another_group_waits) {
  Kernel kernel = device.build(R"(
    kernel void k(global int *out, global atomic_int *ready) {
      if (get_group_id(0) == 0) {
        *out = 1;
        atomic_store(ready, 1);
      }
      while (!atomic_load(ready)) {}
    })",
                               "-cl-std=CL3.0");
  Buffer<int> ready(device, 1, 0);
  EXPECT_THAT([&] { kernel.run(Global(4), Group(1), nullptr, ready); },
              ThrowsMessage<std::exception>(HasSubstr("kernel 'k' accessed memory at 0x0")));
  Buffer<int> out(device, 1, 0);
  kernel.run(Global(4), Group(1), out, ready);
  EXPECT_EQ(out.read()[0], 1);
}

DEVICE_TEST(running_far_off_the_end_of_a_buffer_fails_the_launch) {
  Kernel kernel = device.build("kernel void k(global int *out) { out[get_global_id(0)] = -1; }");
  Buffer<int> out(device, 8, 0);
  EXPECT_THAT([&] { kernel.run(Global(1 << 24), Group(256), out); },
              ThrowsMessage<std::exception>(HasSubstr("accessed memory at")));
}

DEVICE_TEST(running_off_the_end_of_a_programs_variable_fails_the_launch) {
  Kernel kernel =
      device.build("global int table[4]; kernel void k() { table[get_global_id(0)] = -1; }", "-cl-std=CL3.0");
  EXPECT_THAT([&] { kernel.run(Global(2048), Group(256)); },
              ThrowsMessage<std::exception>(HasSubstr("accessed memory at")));
}

DEVICE_TEST(the_hosts_own_faults_still_end_it) {
  device.build("kernel void k() {}").run(Global(1), Group(1));

#if __has_feature(address_sanitizer)
  EXPECT_DEATH(std::raise(SIGSEGV), "AddressSanitizer: SEGV");
#else
  EXPECT_EXIT(std::raise(SIGSEGV), testing::KilledBySignal(SIGSEGV), "");
#endif
}

} // namespace
