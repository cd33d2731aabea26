#include "Peers.h"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include <stdexcept>

namespace bench {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess)
    throw std::runtime_error(cudaGetErrorString(status));
}

void call(const Problem &problem, void *storage, size_t &bytes) {
  const auto [algorithm, input, count, output, bins] = problem;
  const int size = static_cast<int>(count);
  if (algorithm == Algorithm::Reduce)
    check(cub::DeviceReduce::Sum(storage, bytes, input, output, size));
  else if (algorithm == Algorithm::Scan)
    check(cub::DeviceScan::InclusiveSum(storage, bytes, input, output, size));
  else
    check(cub::DeviceHistogram::HistogramEven(storage, bytes, input, output, static_cast<int>(bins + 1), 0U,
                                              static_cast<uint32_t>(bins), size));
}

} // namespace

void startCub(const Problem &problem) {
  static void *storage = nullptr;
  static size_t bytes = 0;
  static Problem sized{};
  if (sized.algorithm != problem.algorithm || sized.size != problem.size ||
      sized.outputSize != problem.outputSize) {
    sized = problem;
    check(cudaFree(storage));
    call(problem, nullptr, bytes);
    check(cudaMalloc(&storage, bytes));
  }
  call(problem, storage, bytes);
}

void finishCub() { check(cudaDeviceSynchronize()); }

} // namespace bench
