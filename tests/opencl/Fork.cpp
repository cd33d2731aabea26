// A forked child works or gets an error. One that hangs is ended by its alarm, which fails the test.

#include "Driver.h"

#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace picket::test {
namespace {

class Forking : public OpenCl {
protected:
  enum Outcome { Worked, Refused, Wrong, Killed };

  void SetUp() override {
#if __has_feature(thread_sanitizer)
    GTEST_SKIP() << "ThreadSanitizer cannot start threads in a forked child";
#endif
    setArguments(kernel, values);
    EXPECT_CL(launch(kernel, count, 16));
    EXPECT_CL(clFinish(queue));
  }

  static Outcome inChild(const std::function<Outcome()> &body) {
    pid_t child = fork();
    if (child == 0) {
      alarm(60);
      _exit(body());
    }
    int ending = 0;
    waitpid(child, &ending, 0);
    return WIFEXITED(ending) ? static_cast<Outcome>(WEXITSTATUS(ending)) : Killed;
  }

  /// Never waits in the driver, so the queue's own thread must do the work.
  Outcome incrementAndPoll(cl_command_queue on, int expected) {
    std::vector<int> seen(count);
    cl_event read = nullptr;
    if (launch(kernel, count, 16, on) ||
        clEnqueueReadBuffer(on, values, CL_FALSE, 0, count * sizeof(int), seen.data(), 0, nullptr, &read))
      return Refused;
    for (cl_int state = CL_QUEUED; state != CL_COMPLETE; std::this_thread::yield())
      if (clGetEventInfo(read, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr) || state < 0)
        return Refused;
    clReleaseEvent(read);
    return seen == std::vector(count, expected) ? Worked : Wrong;
  }

  Outcome whenIdle() const { return runtime::devices().front()->info().usesHostMemory ? Worked : Refused; }

  static constexpr size_t count = 1024;
  cl_kernel kernel = build(increment);
  cl_mem values = upload(std::vector(count, 0));
};

TEST_F(Forking, a_child_of_an_idle_parent_goes_on_with_its_queues) {
  for (int round = 1; round < 6; ++round) {
    EXPECT_EQ(inChild([&] { return incrementAndPoll(queue, round + 1); }), whenIdle());
    EXPECT_EQ(incrementAndPoll(queue, round + 1), Worked);
  }
}

TEST_F(Forking, a_child_can_release_a_command_that_waits_for_the_host) {
  cl_event gate = keep(clCreateUserEvent(context, &status), clReleaseEvent);
  size_t global = count, group = 16;
  EXPECT_CL(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &global, &group, 1, &gate, nullptr));
  auto open = [&] { return clSetUserEventStatus(gate, CL_COMPLETE) ? Refused : incrementAndPoll(queue, 3); };
  EXPECT_EQ(inChild(open), whenIdle());
  EXPECT_EQ(open(), Worked);
}

TEST_F(Forking, a_child_of_a_busy_parent_gets_errors) {
  // A callback keeps the queue's thread inside the driver for as long as the test likes.
  std::atomic<int> stage = 0;
  cl_event gate = keep(clCreateUserEvent(context, &status), clReleaseEvent), marker = nullptr;
  EXPECT_CL(clEnqueueMarkerWithWaitList(queue, 1, &gate, &marker));
  auto hold = [](cl_event, cl_int, void *shared) {
    auto &stage = *static_cast<std::atomic<int> *>(shared);
    for (stage = 1; stage == 1;)
      std::this_thread::yield();
  };
  EXPECT_CL(clSetEventCallback(keep(marker, clReleaseEvent), CL_COMPLETE, hold, &stage));
  EXPECT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  while (stage == 0)
    std::this_thread::yield();
  EXPECT_EQ(inChild([&] {
              bool failed = clFinish(queue) == CL_OUT_OF_RESOURCES &&
                            clReleaseCommandQueue(queue) != CL_SUCCESS &&
                            !clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
              return failed ? Refused : Wrong;
            }),
            Refused);
  stage = 2;
  EXPECT_EQ(incrementAndPoll(queue, 2), Worked);
}

TEST_F(Forking, a_child_never_hangs_whatever_other_threads_do) {
  cl_command_queue other = makeQueue(device, 0);
  cl_kernel second = build(increment);
  setArguments(second, upload(std::vector(count, 0)));
  std::jthread user([&](const std::stop_token &stop) {
    for (int round = 0; !stop.stop_requested(); ++round) {
      clReleaseMemObject(clCreateBuffer(context, 0, 1 << 16, nullptr, nullptr));
      EXPECT_CL(launch(second, count, 16, other));
      EXPECT_CL(clFinish(other));
      std::this_thread::sleep_for(std::chrono::milliseconds(round % 6));
    }
  });
  for (int round = 0; round < 20; ++round)
    EXPECT_THAT(inChild([&] { return incrementAndPoll(other, 2); }), testing::AnyOf(Worked, Refused));
}

} // namespace
} // namespace picket::test
