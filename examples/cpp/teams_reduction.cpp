// A reduction across groups inside the user's own kernel, like OpenMP's `teams reduction`: first from every
// work-item, then from group scope. There are far more groups than records.

#include <picket/algorithms.h>

#include <cmath>
#include <cstdio>
#include <numbers>

int main() {
  constexpr int steps = 100'003;
  const auto strip = [](std::size_t i) {
    const double x = (static_cast<double>(i) + 0.5) / steps;
    return 4 / (1 + x * x) / steps;
  };

  picket::device device;
  picket::reduction<double> area(device, 0, {}, /*records=*/16);
  const auto items = picket::range(steps).in_groups_of(128);

  const auto from_items = [strip, area = area.reducer()](picket::item it) {
    area.contribute(it, it.in_range() ? strip(it.global_id()) : 0);
  };
  device.launch(items, from_items);
  const double first = area.take();
  device.launch(items, from_items);
  const double again = area.take();

  device.launch(items, [strip, area = area.reducer()](picket::group g) {
    double sum = 0;
    for (std::size_t i = g.group_id(); i < steps; i += g.group_count())
      sum += strip(i);
    area.contribute(g, sum);
  });
  const double from_leaders = area.take();

  const auto is_pi = [](double value) { return std::fabs(value - std::numbers::pi) < 1e-10; };
  const bool right = is_pi(first) && again == first && is_pi(from_leaders);
  std::printf("pi is %.10f on %s: %s\n", first, device.info().name.c_str(), right ? "right" : "WRONG");
  return right ? 0 : 1;
}
