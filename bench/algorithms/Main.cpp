// usage: bench-algorithms [LOG2_SIZE...]
//
// Times Picket's reduce, scan and histogram of 32-bit values against CUB on a GPU, or against oneTBB and
// OpenMP on a CPU. PICKET_DEVICE chooses. Contenders take turns, and every result is verified.

#include "Peers.h"

#include <picket/algorithms.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <thread>

namespace bench {
namespace {

struct Case {
  const char *name;
  Algorithm algorithm;
  uint32_t keys; ///< The inputs are random numbers below this.
  size_t bins;
};

constexpr Case cases[] = {{"reduce", Algorithm::Reduce, 256, 0},
                          {"scan", Algorithm::Scan, 256, 0},
                          {"histogram, 256 bins", Algorithm::Histogram, 256, 256},
                          {"histogram, 4096 bins", Algorithm::Histogram, 4096, 4096},
                          {"histogram, one bin hit", Algorithm::Histogram, 1, 256}};

struct Contender {
  const char *name;
  std::function<void(const Problem &)> start;
  std::function<void()> finish = [] {};
};

uint32_t keyAt(size_t index, uint32_t keys) {
  uint64_t mixed = (index + 1) * 0x9E3779B97F4A7C15;
  mixed = (mixed ^ mixed >> 31) * 0xBF58476D1CE4E5B9;
  return static_cast<uint32_t>(mixed >> 32) & (keys - 1);
}

void startPicket(const picket::executor &on, const Problem &problem) {
  const picket::view input(problem.input, problem.size);
  const picket::view output(problem.output, problem.outputSize);
  switch (problem.algorithm) {
  case Algorithm::Reduce: picket::map_reduce_into(on, input, output, std::identity(), 0); break;
  case Algorithm::Scan: picket::inclusive_scan(on, input, output); break;
  case Algorithm::Histogram: picket::histogram(on, input, output); break;
  }
}

/// Picket comes first.
std::vector<Contender> contenders(const picket::device &device) {
  if (device.info().kind == picket::device_kind::cpu)
    return {{"Picket", std::bind_front(startPicket, device)}, {"oneTBB", runTbb}, {"OpenMP", runOpenMp}};
#ifdef PICKET_HAS_CUB
  if (const picket::queue queue(device); device.info().kind == picket::device_kind::cuda)
    return {{"Picket", std::bind_front(startPicket, queue), [queue] { queue.finish(); }},
            {"CUB", startCub, finishCub}};
#endif
  throw std::runtime_error("there is no peer on this device: a GPU needs a build with nvcc");
}

std::vector<uint32_t> expectedResult(const Case &task, size_t size) {
  std::vector<uint32_t> result(task.algorithm == Algorithm::Scan ? size : std::max<size_t>(task.bins, 1));
  uint32_t total = 0;
  for (size_t index = 0; index < size; ++index) {
    const uint32_t key = keyAt(index, task.keys);
    if (task.algorithm == Algorithm::Histogram)
      ++result[key];
    else
      result[task.algorithm == Algorithm::Scan ? index : 0] = total += key;
  }
  return result;
}

/// Microseconds for each of `calls` calls that follow one another.
double timeBatch(const Contender &contender, const Problem &problem, int calls) {
  const auto begin = std::chrono::steady_clock::now();
  for (int call = 0; call < calls; ++call)
    contender.start(problem);
  contender.finish();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - begin).count() / calls;
}

/// For each contender, the median of some batches of about 10 ms.
std::vector<double> measure(const std::vector<Contender> &all, const Problem &problem) {
  constexpr int rounds = 5;
  std::vector<std::vector<double>> times(all.size());
  for (int round = 0; round < rounds; ++round) {
    for (size_t who = 0; who < all.size(); ++who) {
      std::this_thread::sleep_for(
          std::chrono::milliseconds(10)); // Lets the last one's threads stop spinning.
      timeBatch(all[who], problem, 1);
      const double first = timeBatch(all[who], problem, 1);
      times[who].push_back(first > 10'000 ? first : timeBatch(all[who], problem, 10'000 / first));
    }
  }
  std::vector<double> medians;
  for (std::vector<double> &own : times) {
    std::ranges::sort(own);
    medians.push_back(own[rounds / 2]);
  }
  return medians;
}

/// Prints a row, and returns the fastest peer's time over Picket's.
double compare(const picket::device &device, const std::vector<Contender> &all, const Case &task,
               int log2Size) {
  const size_t size = size_t{1} << log2Size;
  const std::vector<uint32_t> expected = expectedResult(task, size);
  picket::buffer<uint32_t> input(device, size), output(device, expected.size());
  device.launch(picket::range(size), [input = input.view(), keys = task.keys](picket::item it) {
    input[it.global_id()] = keyAt(it.global_id(), keys);
  });
  const Problem problem{task.algorithm, input.view().data(), size, output.view().data(), output.size()};
  std::vector<uint32_t> result(expected.size());
  for (const Contender &contender : all) {
    output.fill(UINT32_MAX);
    timeBatch(contender, problem, 1);
    output.read(result);
    if (result != expected)
      throw std::runtime_error(std::string(contender.name) + " has a wrong result for " + task.name);
  }

  const std::vector<double> times = measure(all, problem);
  const double ratio = *std::min_element(times.begin() + 1, times.end()) / times.front();
  std::printf("| %-22s | 2^%d |", task.name, log2Size);
  for (double time : times)
    std::printf(" %9.1f |", time);
  std::printf(" %5.2f |\n", ratio);
  std::fflush(stdout);
  return ratio;
}

void run(const std::vector<int> &log2Sizes) {
  const picket::device device;
  const std::vector<Contender> all = contenders(device);
  std::printf("%s, %u compute units. Microseconds for one call.\n\n| %-22s | size |",
              device.info().name.c_str(), device.info().compute_units, "algorithm");
  for (const Contender &contender : all)
    std::printf(" %9s |", contender.name);
  std::printf(" ratio |\n| --- |");
  for (size_t column = 0; column < all.size() + 2; ++column)
    std::printf(" --: |");
  std::printf("\n");

  double logSum = 0, worst = INFINITY;
  for (const Case &task : cases) {
    for (int log2Size : log2Sizes) {
      const double ratio = compare(device, all, task, log2Size);
      logSum += std::log(ratio);
      worst = std::min(worst, ratio);
    }
  }
  std::printf("\nThe fastest peer's time over Picket's: geometric mean %.2f, least %.2f\n",
              std::exp(logSum / static_cast<double>(std::size(cases) * log2Sizes.size())), worst);
}

} // namespace
} // namespace bench

int main(int count, char **arguments) try {
  std::vector<int> log2Sizes;
  for (std::string argument : std::span(arguments + 1, count - 1)) {
    log2Sizes.push_back(
        std::atoi(argument.c_str())); // NOLINT(bugprone-unchecked-string-to-number-conversion)
    if (log2Sizes.back() < 1 || log2Sizes.back() > 30)
      throw std::runtime_error("an argument is the logarithm of a size, from 1 to 30, and not '" + argument +
                               "'");
  }
  bench::run(log2Sizes.empty() ? std::vector{20, 24, 28} : log2Sizes);
} catch (const std::exception &failure) {
  std::fprintf(stderr, "bench-algorithms: %s\n", failure.what());
  return 1;
}
