#pragma once
// The driver's entry points are called directly, as they are when the library stands in for a loader.

#include "api/opencl/Khronos.h"
#include "harness/DeviceTest.h"

#define EXPECT_CL(call) EXPECT_EQ(call, CL_SUCCESS)

namespace picket::test {

/// A context with all the devices in sight, and a queue on the first. It releases what its helpers make.
class OpenCl : public testing::Test {
protected:
  OpenCl() {
    context = keep(clCreateContextFromType(nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr, &status),
                   clReleaseContext);
    EXPECT_CL(clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_DEFAULT, 1, &device, nullptr));
    queue = makeQueue(device, 0);
  }

  template <class Handle>
  Handle keep(Handle handle, cl_int (*release)(Handle)) {
    if (!handle)
      throw std::runtime_error("an object could not be made: status " + std::to_string(status));
    kept.emplace_back(handle, [release](Handle h) { EXPECT_CL(release(h)); });
    return handle;
  }

  cl_command_queue makeQueue(cl_device_id on, cl_command_queue_properties flags) {
    return keep(clCreateCommandQueue(context, on, flags, &status), clReleaseCommandQueue);
  }
  cl_mem upload(std::vector<int> values, cl_mem_flags flags = 0) {
    return keep(clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, values.size() * sizeof(int),
                               values.data(), &status),
                clReleaseMemObject);
  }
  cl_mem subBuffer(cl_mem parent, cl_buffer_region region) {
    return keep(clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status),
                clReleaseMemObject);
  }
  cl_program fromSource(const char *text) {
    return keep(clCreateProgramWithSource(context, 1, &text, nullptr, &status), clReleaseProgram);
  }
  cl_kernel kernelOf(cl_program program, const char *name = "k") {
    return keep(clCreateKernel(program, name, &status), clReleaseKernel);
  }
  cl_kernel build(const char *text, const char *options = "") {
    cl_program program = fromSource(text);
    EXPECT_CL(clBuildProgram(program, 0, nullptr, options, nullptr, nullptr)) << logOf(program);
    return kernelOf(program);
  }

  template <class T, class Query, class... Keys>
  static T ask(Query query, Keys... keys) {
    T answer{};
    EXPECT_CL(query(keys..., sizeof(std::array<T, 1>), static_cast<void *>(&answer), nullptr));
    return answer;
  }
  template <class Query, class... Keys>
  static std::string askText(Query query, Keys... keys) {
    size_t size = 0;
    EXPECT_CL(query(keys..., 0, nullptr, &size));
    std::string text(size, '?');
    EXPECT_CL(query(keys..., size, text.data(), nullptr));
    return text.substr(0, size - 1);
  }
  std::string logOf(cl_program program) {
    return askText(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
  }

  template <class... Arguments>
  static void setArguments(cl_kernel kernel, const Arguments &...arguments) {
    cl_uint index = 0;
    auto set = [&]<class T>(const T &argument) {
      EXPECT_CL(
          clSetKernelArg(kernel, index++, sizeof(std::array<T, 1>), static_cast<const void *>(&argument)));
    };
    (set(arguments), ...);
  }
  cl_int launch(cl_kernel kernel, size_t global, size_t group = 0, cl_command_queue on = nullptr) {
    return clEnqueueNDRangeKernel(on ? on : queue, kernel, 1, nullptr, &global, group ? &group : nullptr, 0,
                                  nullptr, nullptr);
  }
  std::vector<int> download(cl_mem buffer, cl_command_queue on = nullptr) {
    auto bytes = ask<size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE);
    std::vector<int> values(bytes / sizeof(int));
    EXPECT_CL(
        clEnqueueReadBuffer(on ? on : queue, buffer, CL_TRUE, 0, bytes, values.data(), 0, nullptr, nullptr));
    return values;
  }
  /// Runs a kernel that takes one buffer on one work-item, and returns what it stored.
  int resultOf(cl_kernel kernel) {
    cl_mem out = upload({-1});
    setArguments(kernel, out);
    EXPECT_CL(launch(kernel, 1));
    return download(out)[0];
  }

  static constexpr const char *increment = "kernel void k(global int *v) { v[get_global_id(0)] += 1; }";

  std::vector<std::shared_ptr<void>> kept;
  cl_int status = CL_SUCCESS;
  cl_context context = nullptr;
  cl_device_id device = nullptr;
  cl_command_queue queue = nullptr;
};

} // namespace picket::test
