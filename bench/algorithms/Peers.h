#pragma once
#include <cstddef>
#include <cstdint>

namespace bench {

enum class Algorithm { Reduce, Scan, Histogram };

/// Everyone works on the same memory, which is the device's.
struct Problem {
  Algorithm algorithm;
  const uint32_t *input;
  size_t size;
  uint32_t *output; ///< The sum, the inclusive sums, or the bins.
  size_t outputSize;
};

void runTbb(const Problem &problem);
void runOpenMp(const Problem &problem);

/// Only starts the work. The first call for a problem allocates CUB's temporary storage.
void startCub(const Problem &problem);
void finishCub();

} // namespace bench
