#undef NDEBUG
#include "harness/DeviceTest.h"

#include <picket/algorithms.h>

#include <cassert>
#include <numeric>
#include <thread>

namespace picket::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

/// The message of the error that `action` throws.
std::string refusal(error_kind kind, const std::function<void()> &action) {
  try {
    action();
  } catch (const error &thrown) {
    EXPECT_EQ(thrown.kind(), kind) << thrown.what();
    return thrown.what();
  }
  return "nothing was thrown";
}

std::string wrongCall(const std::function<void()> &action) {
  return refusal(error_kind::invalid_argument, action);
}

constexpr unsigned launchLine = __LINE__ + 2;
event addOne(const executor &on, view<int> values, range<1> items) {
  return on.launch(items, [values](item it) { values[it.global_id()] += 1; });
}
event addOne(const executor &on, view<int> values) { return addOne(on, values, range(values.size())); }

TEST(Host, buffers_move_values_and_slices) {
  device on;
  buffer values(on, std::vector{1, 2, 3, 4, 5, 6});
  on.fill(values.view(3, 2)[2], 9);
  on.copy(values.view().slice(0, 2), values.view().slice(2, 2));
  on.upload(std::array{7}, values.view().slice(0, 1));
  addOne(on, values.view().slice(5, 1));
  addOne(on, values.view().slice(6, 0));
  buffer<int> moved = std::move(values);
  EXPECT_THAT(moved.read(), ElementsAre(7, 2, 1, 2, 9, 10));
  EXPECT_THAT(values.read(), ElementsAre()); // NOLINT(bugprone-use-after-move)
}

TEST(Host, queues_run_in_order_and_after_events) {
  device on;
  queue first(on), second(on);
  EXPECT_TRUE(device::of(first) == on);
  buffer<int> target(on, 1000);
  {
    buffer<int> source(on, 1000); // The commands keep it alive.
    first.fill(source.view(), 1);
    for (int step = 0; step < 50; ++step)
      addOne(first, source.view());
    second.start_after(addOne(first, source.view()));
    second.copy(source.view(), target.view());
  }
  std::vector<int> copied(1000);
  event downloaded = second.download(target.view(), copied);
  addOne(second, target.view());
  downloaded.wait();
  EXPECT_TRUE(downloaded.done());
  EXPECT_THAT(copied, Each(52));
  EXPECT_THAT(target.read(), Each(53)) << "reading waits for the device's queues";
}

TEST(Host, threads_share_a_device_and_its_algorithms) {
  std::vector<int> sums(4);
  std::vector<std::jthread> threads;
  threads.reserve(sums.size());
  for (int &sum : sums)
    threads.emplace_back([&sum] {
      queue own{device()};
      buffer<int> values(device(), 300, 0);
      for (int step = 0; step < 10; ++step) {
        addOne(own, values.view());
        sum += reduce(device(), values.view(), 0);
      }
    });
  threads.clear();
  EXPECT_THAT(sums, Each(300 * 55));
}

TEST(Host, wrong_calls_name_their_cause) {
  device on;
  buffer<int> values(on, 4, 0);
  std::vector<int> host(4);
  const std::string line = "HostTest.cpp:" + std::to_string(launchLine);
  EXPECT_THAT(wrongCall([&] { addOne(on, view(host.data(), 4)); }),
              AllOf(HasSubstr(line), HasSubstr("'values' is a view of host memory")));
  view<int> dangling = [&] {
    buffer<int> gone(on, 4);
    return gone.view();
  }();
  EXPECT_THAT(wrongCall([&] { addOne(on, dangling); }), HasSubstr("destroyed"));
  EXPECT_THAT(wrongCall([&] { addOne(on, values.view(), range(-1)); }), HasSubstr("extent -1"));
  EXPECT_THAT(wrongCall([&] { addOne(on, values.view(), range(4).in_groups_of(0)); }), HasSubstr("extent 0"));
  EXPECT_THAT(wrongCall([&] { addOne(on, values.view(), range(4).in_groups_of(1 << 20)); }),
              AllOf(HasSubstr(line), HasSubstr("1048576")));
  EXPECT_THAT(wrongCall([&] { addOne(on, values.view(), range(4).with_sub_groups_of(7)); }),
              HasSubstr("not 7"));
  EXPECT_THAT(wrongCall([&] { values.write(std::array{1}); }), HasSubstr("4 bytes into 16"));
  EXPECT_THAT(wrongCall([&] { values.view(3, 2); }), HasSubstr("size, 4"));
  EXPECT_THAT(wrongCall([&] { on.fill(view(values.view().data() + 2, 3), 0); }),
              HasSubstr("4 bytes past the end"));
  EXPECT_THAT(wrongCall([&] { values.view().slice(2, 3); }), HasSubstr("of 4 has no part of 3 from index 2"));
  EXPECT_THAT(wrongCall([&] { values.view().slice(5, 0); }), HasSubstr("from index 5"));
  EXPECT_THAT(wrongCall([&] { values.view().slice(2, -1); }), HasSubstr("no part"));
  EXPECT_THAT(wrongCall([&] { values.view().reshape(3, 2); }), HasSubstr("no part of 6"));
  EXPECT_THAT(wrongCall([&] { values.view(2, 2)[2]; }), HasSubstr("from index 2"));
  EXPECT_THAT(wrongCall([&] { on.copy(values.view().slice(0, 2), values.view().slice(1, 2)); }),
              HasSubstr("overlap"));
  EXPECT_THAT(wrongCall([&] { values.write(values.view()); }), HasSubstr("use copy()"));
  EXPECT_THAT(wrongCall([&] { atomic_ref(host[0]) += 1; }), HasSubstr("only in a kernel"));
  EXPECT_THAT(refusal(error_kind::out_of_memory, [&] { buffer<int>(on, SIZE_MAX / 2).fill(0); }),
              HasSubstr("does not fit"));
  EXPECT_THAT(
      refusal(error_kind::out_of_resources,
              [&] { on.launch(range(1), [tile = local_array<int>(1 << 28)](item) { tile[0] = 1; }); }),
      HasSubstr("local memory"));
  EXPECT_THAT(refusal(error_kind::build_failed,
                      [&] {
                        on.launch(range(1), [](group g) {
                          g.for_each_item([&](item) { g.for_each_item([](item) {}); });
                        });
                      }),
              AllOf(HasSubstr("HostTest.cpp:"), HasSubstr("inside another")));
  EXPECT_THAT(values.read(), Each(0));
}

TEST(Host, reductions_narrow_neither_the_initial_value_nor_the_elements) {
  device on;
  const buffer<unsigned char> bytes(on, 1009, 200);
  EXPECT_EQ(reduce(on, bytes.view(), size_t{1} << 40), (size_t{1} << 40) + 201'800);
  EXPECT_EQ(map_reduce(on, bytes.view(), [](int byte) { return byte > 0; }, 0), 1009);
  static_assert(std::is_same_v<decltype(reduce(on, view<float>(), 0)), float>);
  static_assert(std::is_same_v<decltype(reduce(on, view<float>(), 0.0)), double>);
  static_assert(std::is_same_v<decltype(reduce(on, view<const short>(), {})), short>);
}

TEST(Host, a_skipped_contribution_is_thrown_and_spares_the_next_launch) {
  reduction<int> groups(device(), 0);
  auto countAllBut = [&](size_t skipped) {
    device().launch(range(64).in_groups_of(4), [skipped, groups = groups.reducer()](group g) {
      if (g.group_id() != skipped)
        groups.contribute(g, 1);
    });
    return groups.take();
  };
  EXPECT_THAT(refusal(error_kind::kernel_failed, [&] { countAllBut(1); }), HasSubstr("not every group"));
  EXPECT_EQ(countAllBut(99), 16);
}

TEST(Host, kernels_print) {
  testing::internal::CaptureStdout();
  device().launch(range(64).in_groups_of(64),
                  [](group g) { std::printf("%s %zu %.2f\n", "group of", g.group_size(), 0.5F); });
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "group of 64 0.50\n");
}

TEST(Host, the_checker_finds_a_reduction_whose_fences_are_too_narrow) {
  if (device().info().kind != device_kind::check)
    GTEST_SKIP() << "only the checker can tell";
  buffer<int> records(device(), 8), total(device(), 1, 0);
  buffer<uint32_t> counters(device(), 2, 0);
  const detail::record_buffer<int, memory_scope::group> narrowed{records.view(), counters.view()};
  device().launch(range(20 * 32).in_groups_of(32), [narrowed, total = total.view()](item it) {
    narrowed.contribute_together(it, group_reduce(it, 1), plus(), [&](int round) { total[0] += round; });
  });
  EXPECT_THAT(takeFindings(), HasSubstr(R"("cause":"scope-too-narrow")"));
}

// Last, since a GPU may be unusable after a failed kernel.
TEST(Host, a_failed_assertion_is_thrown_by_the_first_call_that_waits) {
  device on;
  buffer<int> values(on, 100, 0);
  auto fail = [](const executor &where) {
    return where.launch(range(100), [](item it) { assert(it.global_id() != 77); });
  };
  testing::internal::CaptureStdout();
  EXPECT_NE(refusal(error_kind::kernel_failed, [&] { fail(on); }), "nothing was thrown");
  EXPECT_THAT(
      testing::internal::GetCapturedStdout(),
      AllOf(HasSubstr("HostTest.cpp:"), HasSubstr("'it.global_id() != 77' failed in work-item (77, 0, 0)")));
  fail(queue(on));
  EXPECT_NE(refusal(error_kind::kernel_failed, [&] { values.fill(1); }), "nothing was thrown");
  addOne(on, values.view());
  EXPECT_THAT(values.read(), Each(1));
  takeFindings();
}

} // namespace
} // namespace picket::test
