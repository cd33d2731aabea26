#include "Driver.h"

#include <picket/buffer.h>

#include <malloc.h>

namespace picket::test {
namespace {

using testing::HasSubstr;

class CommandRaces : public OpenCl {
protected:
  void SetUp() override {
    if (runtime::devices().front()->info().kind != runtime::DeviceKind::Check)
      GTEST_SKIP() << "only the checker finds races";
  }

  cl_event fill(cl_command_queue on, size_t index, std::vector<cl_event> after = {}) {
    cl_event done = nullptr;
    EXPECT_CL(clEnqueueFillBuffer(on, cells, &index, sizeof(int), index * sizeof(int), sizeof(int),
                                  after.size(), after.empty() ? nullptr : after.data(), &done));
    return keep(done, clReleaseEvent);
  }

  std::string findingsAtEnd() {
    EXPECT_CL(clFinish(queue));
    EXPECT_CL(clFinish(loose));
    return takeFindings();
  }

  static constexpr size_t cellCount = 1 << 15;
  cl_command_queue loose = makeQueue(device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem cells = upload(std::vector(cellCount, 0));
};

TEST_F(CommandRaces, out_of_order_commands_need_an_event_or_a_barrier) {
  fill(loose, 0, {fill(loose, 0)});
  fill(loose, 1);
  EXPECT_CL(clEnqueueBarrierWithWaitList(loose, 0, nullptr, nullptr));
  fill(loose, 1);
  EXPECT_EQ(findingsAtEnd(), "");

  fill(loose, 0);
  EXPECT_CL(clEnqueueMarkerWithWaitList(loose, 0, nullptr, nullptr));
  fill(loose, 0);
  EXPECT_THAT(findingsAtEnd(), HasSubstr("into the wait list of the second fill"));
}

TEST_F(CommandRaces, a_user_event_passes_on_what_the_host_has_waited_for) {
  cl_event gate = keep(clCreateUserEvent(context, &status), clReleaseEvent);
  fill(loose, 0, {gate});
  fill(queue, 0);
  EXPECT_CL(clFinish(queue));
  EXPECT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(findingsAtEnd(), "");
}

TEST_F(CommandRaces, a_cancelled_command_keeps_its_queue_in_order) {
  cl_event gate = keep(clCreateUserEvent(context, &status), clReleaseEvent);
  fill(queue, 0);
  fill(queue, 1, {gate});
  fill(queue, 0);
  EXPECT_CL(clSetUserEventStatus(gate, -1));
  EXPECT_EQ(findingsAtEnd(), "");
}

TEST_F(CommandRaces, a_sub_buffer_is_its_parents_memory) {
  int one = 1;
  fill(queue, 64);
  EXPECT_CL(clEnqueueFillBuffer(loose, subBuffer(cells, {256, 128}), &one, 4, 0, 4, 0, nullptr, nullptr));
  EXPECT_THAT(findingsAtEnd(), HasSubstr("command-race"));
}

TEST_F(CommandRaces, commands_that_nothing_follows_are_not_kept) {
  auto heapAfter = [&, next = size_t{0}](size_t commands) mutable {
    for (int value = 0; commands > 0; --commands, ++next) {
      cl_event done = nullptr;
      EXPECT_CL(clEnqueueFillBuffer(loose, cells, &value, 4, 4 * next, 4, 0, nullptr, &done));
      EXPECT_CL(clWaitForEvents(1, &done));
      EXPECT_CL(clReleaseEvent(done));
    }
#if __GLIBC_PREREQ(2, 33)
    return mallinfo2().uordblks;
#else
    return static_cast<size_t>(mallinfo().uordblks);
#endif
  };
  size_t early = heapAfter(2000);
  EXPECT_LT(heapAfter(cellCount - 2000), early + (1 << 20));
}

TEST_F(CommandRaces, cpp_queues_race_unless_one_starts_after_the_other) {
  picket::device on;
  buffer<int> values(on, 8);
  for (bool waits : {true, false}) {
    picket::queue first(on), second(on);
    event filled = first.fill(values.view(), 3);
    if (waits)
      second.start_after(filled);
    second.fill(values.view().slice(7, 1), 4).wait();
    filled.wait();
    EXPECT_EQ(takeFindings().find("start_after") == std::string::npos, waits);
  }
}

TEST_F(CommandRaces, shared_memory_that_is_freed_twice_is_an_error) {
  void *shared = clSVMAlloc(context, 0, 64, 0);
  clSVMFree(context, shared);
  clSVMFree(context, shared);
  EXPECT_THAT(takeFindings(), HasSubstr("invalid-free"));
}

} // namespace
} // namespace picket::test
