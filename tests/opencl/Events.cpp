#include "Driver.h"

#include <future>
#include <thread>

namespace picket::test {
namespace {

TEST_F(OpenCl, a_failed_user_event_cancels_what_waits_for_it) {
  cl_kernel kernel = build(increment);
  cl_mem value = upload({0});
  setArguments(kernel, value);
  cl_event gate = keep(clCreateUserEvent(context, &status), clReleaseEvent);
  cl_event task = nullptr;
  EXPECT_CL(clEnqueueTask(queue, kernel, 1, &gate, &task));
  keep(task, clReleaseEvent);
  std::promise<cl_int> heard;
  auto callback = [](cl_event, cl_int result, void *p) {
    static_cast<std::promise<cl_int> *>(p)->set_value(result);
  };
  EXPECT_CL(clSetEventCallback(task, CL_COMPLETE, callback, &heard));
  EXPECT_CL(clSetUserEventStatus(gate, -100));
  EXPECT_EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
  EXPECT_LT(heard.get_future().get(), 0);
  EXPECT_EQ(clWaitForEvents(1, &task), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(ask<cl_int>(clGetEventInfo, gate, CL_EVENT_COMMAND_EXECUTION_STATUS), -100);
  EXPECT_EQ(download(value)[0], 0);
}

TEST_F(OpenCl, a_profiled_command_can_be_polled_to_its_end) {
  cl_command_queue timed =
      makeQueue(device, CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_kernel kernel = build(increment);
  setArguments(kernel, upload({0}));
  cl_event task = nullptr;
  EXPECT_CL(clEnqueueTask(timed, kernel, 0, nullptr, &task));
  keep(task, clReleaseEvent);
  while (ask<cl_int>(clGetEventInfo, task, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE)
    std::this_thread::yield();
  auto time = [&](cl_profiling_info name) { return ask<cl_ulong>(clGetEventProfilingInfo, task, name); };
  EXPECT_LE(time(CL_PROFILING_COMMAND_QUEUED), time(CL_PROFILING_COMMAND_SUBMIT));
  EXPECT_LE(time(CL_PROFILING_COMMAND_SUBMIT), time(CL_PROFILING_COMMAND_START));
  EXPECT_LT(time(CL_PROFILING_COMMAND_START), time(CL_PROFILING_COMMAND_END));
}

TEST_F(OpenCl, a_context_hears_of_failures_and_outlives_its_objects) {
  std::string heard;
  auto notify = [](const char *message, const void *, size_t, void *h) {
    *static_cast<std::string *>(h) = message;
  };
  cl_context own = clCreateContext(nullptr, 1, &device, notify, &heard, &status);
  clSetContextDestructorCallback(
      own, [](cl_context, void *h) { *static_cast<std::string *>(h) = "gone"; }, &heard);
  cl_event foreign = clCreateUserEvent(own, &status);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue, 1, &foreign, nullptr), CL_INVALID_CONTEXT);
  EXPECT_CL(clReleaseContext(own));
  EXPECT_EQ(clReleaseContext(own), CL_INVALID_CONTEXT);
  EXPECT_EQ(clSetUserEventStatus(foreign, 1), CL_INVALID_VALUE);
  EXPECT_EQ(heard, "clSetUserEventStatus returns -30: the status must be CL_COMPLETE or negative");
  EXPECT_CL(clReleaseEvent(foreign));
  EXPECT_EQ(heard, "gone");
}

TEST_F(OpenCl, a_trap_fails_its_launch_and_not_the_process) {
  cl_kernel kernel = build("kernel void k(global int *v) { if (*v < 0) __builtin_trap(); *v = 5; }");
  setArguments(kernel, upload({-1}));
  EXPECT_CL(launch(kernel, 1));
  testing::internal::CaptureStderr();
  EXPECT_EQ(clFinish(queue), CL_OUT_OF_RESOURCES);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("picket: clFinish returns -5: "));
  takeFindings();
  EXPECT_EQ(resultOf(build(increment)), 0);
}

TEST_F(OpenCl, a_failed_kernel_is_reported_once_by_whatever_waits_for_it) {
  cl_kernel kernel = build("kernel void k(global int *v) { if (*v < 0) __builtin_trap(); }");
  cl_mem data = upload({-1});
  setArguments(kernel, data);
  int value = 0;
  auto read = [&] { return clEnqueueReadBuffer(queue, data, CL_TRUE, 0, 4, &value, 0, nullptr, nullptr); };
  EXPECT_CL(launch(kernel, 1));
  EXPECT_EQ(read(), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_CL(read());

  cl_event failed = nullptr;
  EXPECT_CL(clEnqueueTask(queue, kernel, 0, nullptr, &failed));
  EXPECT_EQ(clWaitForEvents(1, &failed), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_CL(read());
  EXPECT_CL(clReleaseEvent(failed));

  // A GPU hears of traps only as it finishes, and then of all at once.
  if (ask<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_HOST_UNIFIED_MEMORY)) {
    EXPECT_CL(clEnqueueTask(queue, kernel, 0, nullptr, &failed));
    cl_event second = nullptr;
    EXPECT_CL(clEnqueueTask(queue, kernel, 0, nullptr, &second));
    while (ask<cl_int>(clGetEventInfo, second, CL_EVENT_COMMAND_EXECUTION_STATUS) > 0) {
    }
    EXPECT_EQ(clWaitForEvents(1, &failed), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EXPECT_EQ(clFinish(queue), CL_OUT_OF_RESOURCES);
    EXPECT_CL(clReleaseEvent(failed));
    EXPECT_CL(clReleaseEvent(second));
  }
  takeFindings();
}

TEST_F(OpenCl, a_user_events_callback_may_wait_for_the_commands_that_it_lets_go) {
  cl_command_queue unordered = makeQueue(device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_event gate = keep(clCreateUserEvent(context, &status), clReleaseEvent);
  auto finish = [](cl_event, cl_int, void *waited) {
    EXPECT_CL(clFinish(static_cast<cl_command_queue>(waited)));
  };
  EXPECT_CL(clSetEventCallback(gate, CL_COMPLETE, finish, unordered));
  cl_mem data = upload({0}), other = upload({1});
  int seven = 7;
  EXPECT_CL(clEnqueueFillBuffer(unordered, data, &seven, 4, 0, 4, 1, &gate, nullptr));
  EXPECT_EQ(download(other, unordered), std::vector{1}); // It passes the fill.
  EXPECT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(download(data), std::vector{7});
}

TEST_F(OpenCl, a_blocking_read_that_a_callback_may_not_make_is_not_enqueued) {
  static std::function<void()> inCallback;
  cl_mem data = upload({5});
  int value = 0;
  inCallback = [&] { status = clEnqueueReadBuffer(queue, data, CL_TRUE, 0, 4, &value, 0, nullptr, nullptr); };
  cl_event gate = keep(clCreateUserEvent(context, &status), clReleaseEvent), marker = nullptr;
  EXPECT_CL(clEnqueueMarkerWithWaitList(queue, 1, &gate, &marker));
  EXPECT_CL(clSetEventCallback(
      keep(marker, clReleaseEvent), CL_COMPLETE, [](cl_event, cl_int, void *) { inCallback(); }, nullptr));
  EXPECT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_CL(clFinish(queue));
  EXPECT_CL(clFinish(queue));
  EXPECT_EQ(status, CL_INVALID_VALUE);
  EXPECT_EQ(value, 0);
}

TEST_F(OpenCl, a_failing_call_outlives_the_context_that_its_callback_lets_go) {
  static bool heardAfterwards;
  cl_context own = clCreateContext(
      nullptr, 1, &device, [](const char *, const void *, size_t, void *) { heardAfterwards = true; },
      nullptr, &status);
  const char *text = "oops";
  cl_program program = clCreateProgramWithSource(own, 1, &text, nullptr, &status);
  EXPECT_CL(clReleaseContext(own));
  EXPECT_EQ(clBuildProgram(
                program, 0, nullptr, "", [](cl_program built, void *) { clReleaseProgram(built); }, nullptr),
            CL_BUILD_PROGRAM_FAILURE);
  EXPECT_FALSE(heardAfterwards);
}

TEST_F(OpenCl, an_exit_handler_can_still_build_and_launch) {
  if (ask<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_FALSE)
    GTEST_SKIP() << "NVIDIA's driver has exit handlers of its own";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  static std::function<int()> use;
  use = [&] { return resultOf(build("kernel void k(global int *out) { *out = 42; }")); };
  auto useNowAndAtExit = [] {
    std::atexit([] { std::_Exit(use()); }); // It runs after the destructors of what the first use makes.
    std::exit(use() + 1);
  };
  EXPECT_EXIT(useNowAndAtExit(), testing::ExitedWithCode(42), "");
}

TEST_F(OpenCl, sixteen_threads_build_enqueue_and_release) {
  auto work = [&](int id) {
    const char *source = "kernel void k(global int *v) { v[get_global_id(0)] += STEP; }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    EXPECT_CL(
        clBuildProgram(program, 1, &device, ("-DSTEP=" + std::to_string(id)).c_str(), nullptr, nullptr));
    for (int round = 0; round < 20; ++round) {
      // The shared queue fills a buffer, and a short-lived one of the thread's own takes it from there.
      cl_command_queue own = clCreateCommandQueue(context, device, 0, nullptr);
      cl_mem buffer = clCreateBuffer(context, 0, 64 * sizeof(int), nullptr, nullptr);
      cl_kernel kernel = clCreateKernel(program, "k", nullptr);
      cl_event filled = nullptr, read = nullptr;
      std::vector<int> values(64);
      EXPECT_CL(clEnqueueFillBuffer(queue, buffer, &round, sizeof round, 0, 256, 0, nullptr, &filled));
      EXPECT_CL(clEnqueueBarrierWithWaitList(own, 1, &filled, nullptr));
      setArguments(kernel, buffer);
      EXPECT_CL(launch(kernel, 64, 16, own));
      EXPECT_CL(clEnqueueReadBuffer(own, buffer, CL_FALSE, 0, 256, values.data(), 0, nullptr, &read));
      EXPECT_CL(clReleaseKernel(kernel) | clReleaseMemObject(buffer) | clReleaseEvent(filled) |
                clReleaseCommandQueue(own));
      EXPECT_CL(clWaitForEvents(1, &read));
      EXPECT_CL(clReleaseEvent(read));
      EXPECT_THAT(values, testing::Each(round + id));
    }
    EXPECT_CL(clReleaseProgram(program));
  };
  std::vector<std::jthread> threads(16);
  for (int id = 0; id < 16; ++id)
    threads[id] = std::jthread(work, id);
}

} // namespace
} // namespace picket::test
