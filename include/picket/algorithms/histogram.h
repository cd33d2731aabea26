#pragma once
#include <picket/detail/scratch.h>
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

/// Where there are too many bins for each group to have its own.
template <class Source, class Count>
struct count_directly {
  Source source;
  view<Count> counts;

  void operator()(item it) const {
    if (const std::size_t bin = bin_number(source[it.global_id()]); bin < counts.size())
      atomic_ref(counts[bin], memory_order::relaxed) += 1;
  }
};

/// Each run has its own bins, and a second launch adds them up, which is much faster on a CPU than atomics.
/// Neighbouring elements go to different copies of a run's bins, so that equal ones do not wait for each
/// other.
template <class Source>
struct count_runs {
  static constexpr std::size_t ways = 4;
  static constexpr std::size_t first_cache_bytes = 32768;

  Source source;
  view<std::uint32_t, 3> tables; ///< By run, copy and bin.
  std::size_t run;

  static bool fits(const executor &on, std::size_t bins) { return bins * on.info().compute_units <= 1 << 24; }

  template <class Count>
  static event launch(const executor &on, const Source &source, view<Count> counts) {
    const std::size_t threads = on.info().compute_units;
    const std::size_t shares = least(most(source.size() / (threads * most(64 * counts.size(), 65536)), 1), 8);
    const std::size_t wanted = most(divide_up(source.size(), shares * threads), most(counts.size(), 16384));
    const std::size_t run = least(wanted, histogram_share), runs = divide_up(source.size(), run);
    const std::size_t width = divide_up(counts.size(), 32) * 32; // Runs share no cache line.
    const std::size_t copies = most(least(first_cache_bytes / (width * 4), ways), 1);

    const scratch kept(on, 0, runs * copies * width * 4);
    const view<std::uint32_t, 3> tables = kept.values<std::uint32_t>().reshape(runs, copies, width);
    on.launch(range(runs).in_groups_of(1), count_runs{source, tables, run});
    return on.launch(range(counts.size()).in_groups_of(256), [tables, counts](item it) {
      if (!it.in_range())
        return;
      Count total = 0;
      for (std::size_t index = 0; index < tables.extent(0); ++index)
        total += static_cast<Count>(tables(index, 0, it.global_id()));
      counts[it.global_id()] = total;
    });
  }

  void operator()(item it) const {
    const view<std::uint32_t, 2> copies = tables[it.group_id()];
    const std::size_t width = copies.extent(1);
    __builtin_memset(copies.data(), 0, copies.size() * 4);
    view<std::uint32_t> bins[ways];
    PICKET_UNROLL
    for (std::size_t way = 0; way < ways; ++way)
      bins[way] = copies[way % copies.extent(0)];
    auto tally = [&](std::size_t way, std::size_t at) {
      if (const std::size_t bin = bin_number(source[at]); bin < width) [[likely]]
        ++bins[way][bin];
    };

    std::size_t at = it.group_id() * run;
    const std::size_t end = least(at + run, source.size());
    for (; at + 2 * ways <= end; at += 2 * ways) {
      PICKET_UNROLL
      for (std::size_t next = 0; next < 2 * ways; ++next)
        tally(next % ways, at + next);
    }
    for (; at < end; ++at)
      tally(0, at);

    for (std::size_t copy = 1; copy < copies.extent(0); ++copy)
      for (std::size_t bin = 0; bin < width; ++bin)
        bins[0][bin] += copies(copy, bin);
  }
};

/// Each group counts in local memory, and then adds its bins to the global ones.
template <class Source, class Count>
struct count_tiles {
  static constexpr std::size_t group_size = 512, groups_per_unit = 2;

  Source source;
  view<Count> counts;
  local_array<std::uint32_t> bins;

  static event launch(const executor &on, const Source &source, view<Count> counts) {
    const std::size_t tiles = divide_up(source.size(), group_size * packs_in_flight * Source::pack_size);
    const std::size_t resident = least(on.info().local_bytes / (counts.size() * 4), groups_per_unit);
    const std::size_t groups = most(even_share(tiles, on.info().compute_units * resident),
                                    divide_up(source.size(), histogram_share));
    return on.launch(range(groups * group_size).in_groups_of(group_size),
                     count_tiles{source, counts, local_array<std::uint32_t>(counts.size())});
  }

  void operator()(item it) const {
    for (std::size_t bin = it.local_id(); bin < bins.size(); bin += group_size)
      bins[bin] = 0;
    it.strict_sync(memory_space::local);
    for_each_element<group_size>(it, source, [&](auto key) {
      if (const std::size_t bin = bin_number(key); bin < bins.size())
        atomic_ref(bins[bin], memory_order::relaxed, memory_scope::group) += 1;
    });
    it.strict_sync(memory_space::local);
    for (std::size_t bin = it.local_id(); bin < bins.size(); bin += group_size)
      if (bins[bin] != 0)
        atomic_ref(counts[bin], memory_order::relaxed) += static_cast<Count>(bins[bin]);
  }
};

template <class Source, class Count>
event histogram(const executor &on, shape chosen, const Source &source, view<Count> counts) {
  if (source.size() == 0 || counts.empty())
    return on.fill(counts, 0);
  const bool is_dense = counts.size() <= source.size();
  if (is_dense && chosen == shape::runs && count_runs<Source>::fits(on, counts.size()))
    return count_runs<Source>::launch(on, source, counts);
  on.fill(counts, 0);
  if (is_dense && chosen == shape::tiles && counts.size() * 4 <= on.info().local_bytes)
    return count_tiles<Source, Count>::launch(on, source, counts);
  return on.launch(range(source.size()), count_directly<Source, Count>{source, counts});
}

} // namespace detail

/// Sets `counts[bin]` to the number of elements of a view, or indices of a `range<1>`, for which `bin_of`
/// returns `bin`. Those for which it returns no index of `counts` are not counted.
template <class Input, std::integral Count, class BinOf = std::identity>
event histogram(const executor &on, const Input &input, view<Count> counts, BinOf bin_of = {}) {
  return detail::histogram(on, detail::shape_for(on), detail::source_of(input, bin_of), counts);
}

} // namespace picket
