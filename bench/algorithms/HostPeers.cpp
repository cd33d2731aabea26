#include "Peers.h"

#include <omp.h>
#include <oneapi/tbb.h>

#include <numeric>
#include <vector>

namespace bench {
namespace {

using Range = tbb::blocked_range<size_t>;
constexpr size_t grain = 16384;

uint32_t sum(const uint32_t *input, size_t begin, size_t end, uint32_t total) {
  return std::accumulate(input + begin, input + end, total);
}

/// GCC turns this into vector code.
uint32_t scan(const uint32_t *input, uint32_t *output, size_t begin, size_t end, uint32_t total) {
#pragma omp simd reduction(inscan, + : total)
  for (size_t index = begin; index < end; ++index) {
    total += input[index];
#pragma omp scan inclusive(total)
    output[index] = total;
  }
  return total;
}

void count(const uint32_t *input, size_t begin, size_t end, uint32_t *counts, size_t bins) {
  for (size_t index = begin; index < end; ++index)
    if (uint32_t bin = input[index]; bin < bins)
      ++counts[bin];
}

void add(const std::vector<uint32_t> &counts, uint32_t *output) {
  for (size_t bin = 0; bin < counts.size(); ++bin)
    output[bin] += counts[bin];
}

} // namespace

void runTbb(const Problem &problem) {
  const auto [algorithm, input, size, output, bins] = problem;
  const Range all(0, size, grain);
  if (algorithm == Algorithm::Reduce) {
    *output = tbb::parallel_reduce(
        all, 0U, [=](Range part, uint32_t total) { return sum(input, part.begin(), part.end(), total); },
        std::plus());
  } else if (algorithm == Algorithm::Scan) {
    tbb::parallel_scan(
        all, 0U,
        [=](Range part, uint32_t total, bool isFinal) {
          return isFinal ? scan(input, output, part.begin(), part.end(), total)
                         : sum(input, part.begin(), part.end(), total);
        },
        std::plus());
  } else {
    tbb::enumerable_thread_specific<std::vector<uint32_t>> copies(bins, 0U);
    tbb::parallel_for(
        all, [&](Range part) { count(input, part.begin(), part.end(), copies.local().data(), bins); });
    std::fill_n(output, bins, 0);
    copies.combine_each([=](const std::vector<uint32_t> &counts) { add(counts, output); });
  }
}

// Each thread takes one block, and the scan is the usual two passes.
void runOpenMp(const Problem &problem) {
  std::vector<uint32_t> sums(omp_get_max_threads());
  if (problem.algorithm == Algorithm::Histogram)
    std::fill_n(problem.output, problem.outputSize, 0);
#pragma omp parallel
  {
    const auto [algorithm, input, size, output, bins] = problem;
    const size_t thread = omp_get_thread_num(), threads = omp_get_num_threads();
    const size_t begin = size * thread / threads, end = size * (thread + 1) / threads;
    if (algorithm == Algorithm::Histogram) {
      std::vector<uint32_t> counts(bins);
      count(input, begin, end, counts.data(), bins);
#pragma omp critical
      add(counts, output);
    } else {
      sums[thread] = sum(input, begin, end, 0);
    }
    if (algorithm == Algorithm::Scan) {
#pragma omp barrier
      scan(input, output, begin, end, sum(sums.data(), 0, thread, 0));
    }
  }
  if (problem.algorithm == Algorithm::Reduce)
    *problem.output = sum(sums.data(), 0, sums.size(), 0);
}

} // namespace bench
