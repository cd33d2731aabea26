// Sums the numbers below 2^20: each rank sums its share on a device, and MPI adds the ranks' sums.
// Give it the argument -DFLAGS=0 and its barriers order no memory, which `picket check` reports.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <mpi.h>
#include <stdio.h>

enum { total = 1 << 20, groupSize = 64, groups = 16, mostDevices = 64 };

static const char *source = "#ifndef FLAGS\n"
                            "#define FLAGS CLK_LOCAL_MEM_FENCE\n"
                            "#endif\n"
                            "kernel void sum(long first, long end, global long *sums) {\n"
                            "    local long tree[64];\n"
                            "    int lid = get_local_id(0);\n"
                            "    long own = 0;\n"
                            "    for (long i = first + get_global_id(0); i < end; i += get_global_size(0))\n"
                            "        own += i;\n"
                            "    tree[lid] = own;\n"
                            "    for (int stride = 32; stride > 0; stride /= 2) {\n"
                            "        barrier(FLAGS);\n"
                            "        if (lid < stride)\n"
                            "            tree[lid] += tree[lid + stride];\n"
                            "    }\n"
                            "    if (lid == 0)\n"
                            "        sums[get_group_id(0)] = tree[0];\n"
                            "}\n";

static void check(cl_int status, const char *step) {
  if (status != CL_SUCCESS) {
    fprintf(stderr, "cannot %s: OpenCL error %d\n", step, status);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
}

/// The ranks of one machine take its GPUs in turn.
static cl_device_id chooseDevice(void) {
  MPI_Comm machine;
  int rankOnMachine;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &rankOnMachine);
  MPI_Comm_free(&machine);

  cl_platform_id platform;
  cl_device_id devices[mostDevices];
  cl_uint count;
  check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, mostDevices, devices, &count) != CL_SUCCESS)
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, mostDevices, devices, &count), "find a device");
  return devices[rankOnMachine % (count < mostDevices ? count : mostDevices)];
}

static cl_long sumOnDevice(cl_device_id device, cl_long first, cl_long end, const char *options) {
  cl_int status;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status, "make a context");
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
  check(status, "make a queue");
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  check(clBuildProgram(program, 1, &device, options, NULL, NULL), "build the kernel");
  cl_kernel kernel = clCreateKernel(program, "sum", NULL);

  cl_long sums[groups], sum = 0;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof sums, NULL, &status);
  check(status, "make a buffer");
  clSetKernelArg(kernel, 0, sizeof first, &first);
  clSetKernelArg(kernel, 1, sizeof end, &end);
  clSetKernelArg(kernel, 2, sizeof buffer, &buffer);
  size_t global = groups * groupSize, local = groupSize;
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL), "launch");
  check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof sums, sums, 0, NULL, NULL), "read the sums");
  for (int group = 0; group < groups; group++)
    sum += sums[group];

  clReleaseMemObject(buffer);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return sum;
}

int main(int count, char **words) {
  int rank, ranks, threading;
  MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  cl_long own = sumOnDevice(chooseDevice(), (cl_long)total * rank / ranks,
                            (cl_long)total * (rank + 1) / ranks, count > 1 ? words[1] : "");
  cl_long sum = 0, expected = (cl_long)total * (total - 1) / 2;
  MPI_Allreduce(&own, &sum, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0)
    printf("%d ranks: the sum is %ld, which is %s\n", ranks, sum, sum == expected ? "right" : "wrong");
  MPI_Finalize();
  return sum != expected;
}
