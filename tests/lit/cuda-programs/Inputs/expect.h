// Runs a kernel whose threads test facts, and prints the line of one that fails.

#include <cstdio>

#define EXPECT(...) (facts.wrongLine = (__VA_ARGS__) ? facts.wrongLine : __LINE__)

static __managed__ int tested, wrongLine;

/// One thread's verdict, which it reports as it returns.
struct Facts {
  int wrongLine = 0;
  __device__ ~Facts() {
    atomicAdd(&tested, 1);
    atomicMax(&::wrongLine, wrongLine);
  }
};

template <class... Parameters, class... Arguments>
void test(const char *name, void (*kernel)(Parameters...), dim3 grid, dim3 block, Arguments... arguments) {
  tested = wrongLine = 0;
  kernel<<<grid, block>>>(arguments...);
  cudaError_t launched = cudaGetLastError(), finished = cudaDeviceSynchronize();
  if (launched || finished || wrongLine || !tested)
    printf("%s: %s, line %d is wrong\n", name, cudaGetErrorName(launched ? launched : finished), wrongLine);
  else
    printf("%s: right\n", name);
}
