#pragma once
#include <picket/detail/source.h>

namespace picket {

namespace detail {

/// A group counts in 32 bits, so it takes no more elements than this.
inline constexpr std::size_t histogram_share = std::size_t{1} << 31;

/// A negative bin becomes one that is too large.
template <std::integral Bin>
PICKET_BUILTIN std::size_t bin_number(Bin bin) {
  return static_cast<std::size_t>(bin);
}

/// Where the bins do not fit into local memory, or outnumber the elements.
template <class Source, class Count>
struct count_directly {
  Source source;
  view<Count> counts;

  void operator()(item it) const {
    if (const std::size_t bin = bin_number(source[it.global_id()]); bin < counts.size())
      atomic_ref(counts[bin], memory_order::relaxed) += 1;
  }
};

/// Neighbouring elements go to different copies of the bins, so that equal ones do not wait for each other.
template <class Source, class Count>
struct count_runs {
  static constexpr std::size_t ways = 4;
  static constexpr std::size_t first_cache_bytes = 32768;

  Source source;
  view<Count> counts;
  local_array<std::uint32_t, 2> copies;
  std::size_t run;

  static event launch(const executor &on, const Source &source, view<Count> counts) {
    const std::size_t copies = most(least(first_cache_bytes / (counts.size() * 4), ways), 1);
    const std::size_t shortest = most(16384, 64 * counts.size()); // Adding up the bins takes time too.
    const std::size_t threads = on.info().compute_units;
    const std::size_t groups = least(most(source.size() / (shortest * threads), 1), 8) * threads;
    const std::size_t run = least(most(divide_up(source.size(), groups), 16384), histogram_share);
    return on.launch(range(divide_up(source.size(), run)).in_groups_of(1),
                     count_runs{source, counts, local_array<std::uint32_t, 2>(copies, counts.size()), run});
  }

  void operator()(item it) const {
    for (std::uint32_t &count : copies)
      count = 0;
    auto tally = [&](std::size_t way, std::size_t at) {
      if (const std::size_t bin = bin_number(source[at]); bin < counts.size())
        ++copies(way % copies.extent(0), bin);
    };
    std::size_t at = it.group_id() * run;
    const std::size_t end = least(at + run, source.size());
    for (; end - at >= 2 * ways; at += 2 * ways) {
      PICKET_UNROLL
      for (std::size_t next = 0; next < 2 * ways; ++next)
        tally(next % ways, at + next);
    }
    for (; at < end; ++at)
      tally(0, at);

    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
      std::uint32_t total = 0;
      for (std::size_t copy = 0; copy < copies.extent(0); ++copy)
        total += copies(copy, bin);
      if (total != 0)
        atomic_ref(counts[bin], memory_order::relaxed) += total;
    }
  }
};

template <class Source, class Count, std::size_t GroupSize = 512, std::size_t GroupsPerUnit = 3>
struct count_tiles {
  Source source;
  view<Count> counts;
  local_array<std::uint32_t> bins;

  static event launch(const executor &on, const Source &source, view<Count> counts) {
    const std::size_t tiles = divide_up(source.size(), GroupSize * packs_in_flight * Source::pack_size);
    const std::size_t resident = least(on.info().local_bytes / (counts.size() * 4), GroupsPerUnit);
    const std::size_t groups = most(even_share(tiles, on.info().compute_units * resident),
                                    divide_up(source.size(), histogram_share));
    return on.launch(range(groups * GroupSize).in_groups_of(GroupSize),
                     count_tiles{source, counts, local_array<std::uint32_t>(counts.size())});
  }

  void operator()(item it) const {
    for (std::size_t bin = it.local_id(); bin < bins.size(); bin += GroupSize)
      bins[bin] = 0;
    it.strict_sync(memory_space::local);
    for_each_element<GroupSize>(it, source, [&](auto key) {
      if (const std::size_t bin = bin_number(key); bin < bins.size())
        atomic_ref(bins[bin], memory_order::relaxed, memory_scope::group) += 1;
    });
    it.strict_sync(memory_space::local);
    for (std::size_t bin = it.local_id(); bin < bins.size(); bin += GroupSize)
      if (bins[bin] != 0)
        atomic_ref(counts[bin], memory_order::relaxed) += bins[bin];
  }
};

template <class Source, class Count>
event histogram(const executor &on, shape chosen, const Source &source, view<Count> counts) {
  const event cleared = on.fill(counts, 0);
  if (source.size() == 0 || counts.empty())
    return cleared;
  if (counts.size() * 4 > on.info().local_bytes || counts.size() > source.size())
    return on.launch(range(source.size()), count_directly<Source, Count>{source, counts});
  return chosen == shape::runs ? count_runs<Source, Count>::launch(on, source, counts)
                               : count_tiles<Source, Count>::launch(on, source, counts);
}

} // namespace detail

/// Sets `counts[bin]` to the number of elements of a view, or indices of a `range<1>`, for which `bin_of`
/// returns `bin`. Those for which it returns no index of `counts` are not counted.
template <class Input, std::integral Count, class BinOf = std::identity>
PICKET_NEEDS_PLUGIN event histogram(const executor &on, const Input &input, view<Count> counts,
                                    BinOf bin_of = {}) {
  return detail::histogram(on, detail::shape_for(on), detail::source_of(input, bin_of), counts);
}

} // namespace picket
