// Reductions from the library: of a whole array, with an operator that does not commute, and along a
// dimension.

#include <picket/algorithms.h>

#include <cmath>
#include <cstdio>

namespace {

/// What has to be known of a piece of a sequence to find the longest run of positive values in all of it.
struct runs {
  int length, at_start, at_end, longest;

  static runs of(double value) { return value > 0 ? runs{1, 1, 1, 1} : runs{1, 0, 0, 0}; }

  friend runs operator+(const runs &left, const runs &right) {
    const picket::maximum max;
    return {left.length + right.length,
            left.at_start == left.length ? left.length + right.at_start : left.at_start,
            right.at_end == right.length ? right.length + left.at_end : right.at_end,
            max(max(left.longest, right.longest), left.at_end + right.at_start)};
  }
};

} // namespace

int main() {
  constexpr int rows = 101, columns = 997;
  std::vector<double> host(rows * columns), expected_peaks(rows);
  double expected_squares = 0;
  runs expected_runs{};
  for (int i = 0; i < rows * columns; ++i) {
    host[i] = std::sin(std::sqrt(i)) * (i % 89 + 1);
    expected_squares += host[i] * host[i];
    expected_runs = expected_runs + runs::of(host[i]);
    expected_peaks[i / columns] = std::fmax(expected_peaks[i / columns], std::fabs(host[i]));
  }

  picket::device device;
  picket::buffer<double> values(device, host), peaks(device, rows);
  const double squares = picket::map_reduce(device, values.view(), [](double x) { return x * x; }, 0);
  const runs found = picket::map_reduce(device, values.view(), [](double x) { return runs::of(x); }, {});
  picket::map_reduce_along(
      device, values.view(rows, columns), {1}, peaks.view(), [](double x) { return std::fabs(x); }, 0,
      picket::maximum());

  const bool right = std::fabs(squares / expected_squares - 1) < 1e-12 &&
                     found.longest == expected_runs.longest && peaks.read() == expected_peaks;
  std::printf("norm %.6f, longest positive run %d, and %d row maxima on %s: %s\n", std::sqrt(squares),
              found.longest, rows, device.info().name.c_str(), right ? "right" : "WRONG");
  return right ? 0 : 1;
}
