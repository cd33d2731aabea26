#include "Expect.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cassert>
#include <cmath>
#include <complex>
#include <optional>

namespace picket::test {
namespace {

TEST(Kernels, run_once_for_each_index_of_a_plain_range) {
  for (size_t size : {0, 1, 61, 1031}) {
    buffer<size_t> out(device(), size + 1, 0);
    device().launch(range(size), [out = out.view()](item it) { out[it.global_id()] += it.global_size(); });
    expectEach(out, [&](size_t index) { return index < size ? size : 0; });
  }
}

TEST(Kernels, count_ids_with_the_last_dimension_fastest) {
  buffer<size_t> cartesian(device(), 5 * 7 * 11), linear(device(), 5 * 7 * 11);
  buffer<unsigned> outside(device(), 1, 0);
  device().launch(
      range(5, 7, 11).in_groups_of(2, 3, 4),
      [cartesian = cartesian.view(5, 7, 11), linear = linear.view(), outside = outside.view()](item it) {
        assert(it.rank() == 3 && it.group_size() == 24 && it.group_size(1) == 3 && it.global_size(2) == 11);
        assert(it.group_count() == 27 && it.group_id(2) * 4 + it.local_id(2) == it.global_id(2));
        if (!it.in_range())
          return atomic_ref(outside[0]) += 1;
        cartesian[it.global_id(0)](it.global_id(1), it.global_id(2)) = it.global_id();
        linear[it.global_id()] = it.group_id() * 100 + it.local_id();
      });
  expectEach(cartesian, [](size_t index) { return index; });
  expectEach(linear, [](size_t index) {
    size_t z = index / 77, y = index / 11 % 7, x = index % 11;
    return (z / 2 * 9 + y / 3 * 3 + x / 4) * 100 + z % 2 * 12 + y % 3 * 4 + x % 4;
  });
  expect(outside.read()[0], 6 * 9 * 12 - 5 * 7 * 11);
}

TEST(Kernels, have_static_and_launch_sized_local_memory) {
  constexpr size_t rows = 13, columns = 29;
  buffer<int> out(device(), rows * columns);
  local_array<short, 2> first(4, 8);
  local_array<double> second(32);
  device().launch(range(rows, columns).in_groups_of(4, 8), [=, out = out.view(rows, columns)](item it) {
    auto third = it.local<int, 8, 4>();
    auto fourth = it.local<int, 8, 4>();
    size_t y = it.local_id(0), x = it.local_id(1);
    first(y, x) = it.local_id();
    second[it.local_id()] = 100.0 * it.local_id();
    third(x, y) = 10'000 * x;
    fourth[x][y] = 100'000 * y;
    if (!it.in_range())
      return;
    it.sync(); // It orders what the work-items that have returned did, too.
    out(it.global_id(0), it.global_id(1)) =
        first(3 - y, 7 - x) + second[31] + third(7 - x, y) + fourth(x, 3 - y);
  });
  expectEach(out, [](size_t index) {
    int y = index / columns % 4, x = index % columns % 8;
    return 31 - y * 8 - x + 3100 + 10'000 * (7 - x) + 100'000 * (3 - y);
  });
}

TEST(Kernels, have_atomics_of_every_kind) {
  buffer<int> ints(device(), std::vector{0, 0, 0, 0, -1, 0, 0, 0, 0, 0});
  buffer<uint64_t> wide(device(), 2, 1);
  buffer<float> floats(device(), 3, 0);
  buffer<double> doubles(device(), 2, 1);
  device().launch(range(101), [ints = ints.view(), wide = wide.view(), floats = floats.view(),
                               doubles = doubles.view()](item it) {
    const int id = it.global_id();
    atomic_ref(ints[0], memory_order::relaxed) += id;
    atomic_ref(ints[1], memory_order::acq_rel, memory_scope::system) -= 2;
    atomic_ref(ints[2]).fetch_min(50 - id);
    atomic_ref(ints[3]).fetch_max(50 - id);
    atomic_ref(ints[4]) &= ~(1 << id % 8);
    atomic_ref(ints[5]) |= 1 << id % 8;
    atomic_ref(ints[6]) ^= 5;
    atomic_ref(ints[8]) += atomic_ref(ints[7]).exchange(1);
    std::atomic_ref(ints[9]).fetch_add(3, std::memory_order_relaxed);
    fence(memory_order::release, memory_scope::group, memory_space::global);
    atomic_ref(wide[0]).fetch_max(uint64_t(-id));
    atomic_ref(wide[1], memory_order::acq_rel).store(uint64_t{7} << 40);
    atomic_ref(floats[0]) += 0.5F;
    atomic_ref(floats[1]).fetch_min(-id);
    atomic_ref(floats[2]).fetch_max(id);
    atomic_ref(doubles[0]) -= 0.25;
    atomic_ref product(doubles[1], memory_order::acq_rel);
    for (double seen = product.load(); !product.compare_exchange(seen, seen * 2);) {
    }
  });
  expectEach(ints, [](size_t i) { return std::array{5050, -202, -50, 50, -256, 255, 5, 1, 100, 303}[i]; });
  expectEach(wide, [](size_t i) { return i == 0 ? UINT64_MAX : uint64_t{7} << 40; });
  expectEach(floats, [](size_t i) { return std::array{50.5F, -100.F, 100.F}[i]; });
  expectEach(doubles, [](size_t i) { return i == 0 ? -24.25 : 0x1p101; });
}

struct Point {
  float x, y, z;
  Point operator+(Point other) const { return {x + other.x, y + other.y, z + other.z}; }
};

/// Adds to a number when it goes out of scope, which gives its function a landing pad.
struct AddOnExit {
  double &target;
  ~AddOnExit() { target += 1000; }
};

constexpr std::array<int, 5> primes{2, 3, 5, 7, 11};

/// Ordinary C++, with the structs that the host's ABI passes in registers and those that it does not.
double ordinaryCode(int i, std::array<double, 6> weights) {
  double total = 0;
  {
    AddOnExit guard{total};
    Point point = Point{1, 2, 3} + Point{float(i), 0, 0.5F};
    std::array<int, 5> copy = primes;
    std::swap(copy[i % 5], copy[0]);
    std::optional<int> odd = i % 2 ? std::optional(i) : std::nullopt;
    total = point.x * point.z + weights[i % 6] + *std::ranges::max_element(copy) * copy[0] +
            (copy == primes) + odd.value_or(-1) + "picket"[i % 6] + std::clamp(i, 3, 9);
  }
  return total;
}

TEST(Kernels, run_ordinary_code_as_the_host_does) {
  const std::array<double, 6> weights{0.5, 1, 2, 4, 8, 16};
  buffer<double> out(device(), 37);
  device().launch(range(37), [weights, out = out.view(), step = 1](item it) mutable {
    step *= 2; // Each work-item changes its own copy.
    out[it.global_id()] = ordinaryCode(it.global_id(), weights) * step;
  });
  expectEach(out, [&](size_t i) { return ordinaryCode(i, weights) * 2; });
}

template <class Real>
Real mathematics(Real x) {
  int exponent = 0;
  Real whole = 0;
  const Real parts = std::frexp(x, &exponent) + std::modf(x, &whole);
  const std::complex<Real> z =
      std::complex<Real>(x, 1) * std::complex<Real>(2, x) / std::complex<Real>(1, -x);
  return parts + exponent + whole + z.real() + z.imag() + std::sin(x) + std::exp(x) + std::log(x) +
         std::pow(x, Real(1.5)) + std::sqrt(x) + std::atan2(x, Real(2)) + std::fmod(x, Real(0.75)) +
         std::hypot(x, Real(1)) + std::lround(x) + std::ldexp(x, 2) + std::floor(x) + std::erf(x) +
         std::isnan(x);
}

TEST(Kernels, call_cmath) {
  buffer<double> errors(device(), 20);
  const auto exact = generate<double>(20, [](size_t i) { return mathematics(0.125 + 0.25 * i); });
  device().launch(range(20), [errors = errors.view(), exact = exact.view()](item it) {
    const size_t i = it.global_id();
    errors[i] = std::floor(std::abs(mathematics(0.125 + 0.25 * i) / exact[i] - 1) / 1e-14) +
                std::floor(std::abs(mathematics(0.125F + 0.25F * i) / exact[i] - 1) / 1e-5);
  });
  expectEach(errors, [](size_t) { return 0; });
}

TEST(Kernels, never_lose_a_count_in_a_histogram_of_one_bin) {
  const int runs = device().info().kind == device_kind::cuda ? 10'000 : 20;
  const buffer<int> keys(device(), 512, 1);
  buffer<int> counts(device(), 2);
  int right = 0;
  for (int run = 0; run < runs; ++run) {
    counts.fill(0);
    device().launch(range(512).in_groups_of(256), [keys = keys.view(), counts = counts.view()](item it) {
      auto tile = it.local<int, 256>();
      tile[it.local_id()] = 0;
      it.sync();
      atomic_ref(tile[keys[it.global_id()]], memory_order::relaxed) += 1;
      it.sync();
      if (it.local_id() < counts.size())
        atomic_ref(counts[it.local_id()], memory_order::relaxed) += tile[it.local_id()];
    });
    right += counts.read() == std::vector{0, 512};
  }
  expect(right, runs);
}

} // namespace
} // namespace picket::test
