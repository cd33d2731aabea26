#pragma once
// Scans of a whole array, in one launch that reads memory once and writes it once.

#include <picket/detail/look_back.h>

namespace picket {

/// Whether the grouping of a scan's operations, and so its floating-point rounding, may depend on timing.
enum class rounding { fastest, repeatable };

namespace detail {

/// The `Initial` of an inclusive scan.
struct no_initial {};

template <class Element, class Initial, class Op>
struct scan_job {
  using T = Element;
  static constexpr bool is_exclusive = !std::is_same_v<Initial, no_initial>;

  view<const T> input;
  view<T> output;
  Initial initial;
  Op op;
  bool repeatable;
};

/// A run is short enough to stay in the cache between being summed and being scanned.
template <class Job>
struct scan_runs : Job {
  using T = typename Job::T;
  using posts_type = tile_posts<T>;
  static constexpr std::size_t run = most(65536 / sizeof(T), 1);

  posts_type posts;

  static event launch(const executor &on, const Job &job) {
    const std::size_t runs = divide_up(job.input.size(), run);
    const scratch kept(on, runs, runs * posts_type::bytes_per_tile);
    return on.launch(range(runs).in_groups_of(1), scan_runs{job, posts_type(kept)});
  }

  void operator()(item it) const {
    const std::size_t tile = it.group_id();
    std::size_t at = tile * run;
    const std::size_t end = least(at + run, this->input.size());
    const T own = fold_run(this->input, at, end, this->op);
    if (tile > 0) {
      posts.post(tile, posts_type::own_sum, own);
      const T before = posts.sum_before(tile, this->op);
      posts.post(tile, posts_type::complete, this->op(before, own));
      scan_from(before, at, end);
    } else if constexpr (Job::is_exclusive) {
      posts.post(0, posts_type::complete, this->op(this->initial, own));
      scan_from(this->initial, 0, end);
    } else {
      posts.post(0, posts_type::complete, own);
      scan_from(this->output[0] = this->input[0], 1, end);
    }
  }

  void scan_from(T sum, std::size_t at, std::size_t end) const {
    for (; at < end; ++at) {
      const T next = this->op(sum, this->input[at]);
      this->output[at] = Job::is_exclusive ? sum : next;
      sum = next;
    }
  }
};

/// A tile stays in registers. Each sub-group has some consecutive rows of it, and each lane a pack of each
/// row, so that loads and stores are contiguous without a transposition through local memory.
template <class Job, unsigned Teams = 8, std::size_t ItemBytes = 128>
struct scan_tiles : Job {
  using T = typename Job::T;
  using posts_type = tile_posts<T>;
  static constexpr std::size_t width = pack<T>::size;
  static constexpr std::size_t rows = most(ItemBytes / (width * most(sizeof(T), 4)), 1);
  static constexpr std::size_t tile_size = Teams * rows * lanes * width;

  posts_type posts;
  bool has_packs;

  static event launch(const executor &on, const Job &job) {
    const std::size_t tiles = divide_up(job.input.size(), tile_size);
    const scratch kept(on, tiles, tiles * posts_type::bytes_per_tile);
    const bool has_packs = pack<T>::fits(job.input.data()) && pack<T>::fits(job.output.data());
    return on.launch(range(tiles * Teams * lanes).in_groups_of(Teams * lanes).with_sub_groups_of(lanes),
                     scan_tiles{job, posts_type(kept), has_packs});
  }

  void operator()(item it) const {
    const sub_group team = it.sub_group();
    const std::size_t tile = it.group_id();
    const std::size_t first = tile * tile_size + (team.id() * rows * lanes + team.lane()) * width;
    const bool is_whole = has_packs && (tile + 1) * tile_size <= this->input.size();
    pack<T> values[rows];
    load(values, first, is_whole);

    const view<T> sums = it.local<T, Teams>();
    const T own = scan_rows(team, values);
    if (team.lane() == 0)
      sums[team.id()] = own;
    it.strict_sync(memory_space::all);
    if (team.id() == 0)
      replace_by_sums_before(team, tile, sums);
    it.strict_sync(memory_space::local);

    if (Job::is_exclusive || tile > 0 || team.id() > 0)
      add_before(team, sums[team.id()], values);
    store(values, first, is_whole);
  }

  /// Past the end it repeats the last element, which affects no result that is stored.
  void load(pack<T> (&values)[rows], std::size_t first, bool is_whole) const {
    if (is_whole) {
      PICKET_UNROLL
      for (std::size_t row = 0; row < rows; ++row)
        values[row] = pack<T>(&this->input[first + row * lanes * width]);
    } else {
      for_each_place([&](std::size_t row, std::size_t column) {
        values[row][column] =
            this->input[least(first + row * lanes * width + column, this->input.size() - 1)];
      });
    }
  }

  void store(pack<T> (&values)[rows], std::size_t first, bool is_whole) const {
    if (is_whole) {
      PICKET_UNROLL
      for (std::size_t row = 0; row < rows; ++row)
        values[row].store(&this->output[first + row * lanes * width]);
    } else {
      for_each_place([&](std::size_t row, std::size_t column) {
        if (const std::size_t at = first + row * lanes * width + column; at < this->output.size())
          this->output[at] = values[row][column];
      });
    }
  }

  template <class Visit>
  static void for_each_place(Visit visit) {
    PICKET_UNROLL
    for (std::size_t place = 0; place < rows * width; ++place)
      visit(place / width, place % width);
  }

  /// Scans the sub-group's values and returns their sum. In an exclusive scan the very first has no result
  /// yet.
  T scan_rows(sub_group team, pack<T> (&values)[rows]) const {
    T carry = values[0][0];
    PICKET_UNROLL
    for (std::size_t row = 0; row < rows; ++row) {
      pack<T> &own = values[row];
      PICKET_UNROLL
      for (std::size_t column = 1; column < width; ++column)
        own[column] = this->op(own[column - 1], own[column]);
      T through = team.inclusive_scan(own[width - 1], this->op);
      if (row > 0)
        through = this->op(carry, through);
      const T neighbour = team.shuffle_up(through, 1);
      const T before = team.lane() == 0 ? carry : neighbour;
      const bool has_before = row > 0 || team.lane() > 0;
      PICKET_UNROLL
      for (std::size_t column = width; column-- > 0;) {
        if (Job::is_exclusive && column == 0)
          own[0] = before;
        else if (const T last = own[column - Job::is_exclusive]; has_before)
          own[column] = this->op(before, last);
        else
          own[column] = last;
      }
      carry = team.broadcast(through, lanes - 1);
    }
    return carry;
  }

  /// Turns each sub-group's own sum into that of all the elements before it.
  void replace_by_sums_before(sub_group team, std::size_t tile, view<T> sums) const {
    T through = team.inclusive_scan(sums[least(team.lane(), Teams - 1)], this->op);
    team.sync(memory_space::local);
    auto start_with = [&](const T &before) {
      through = this->op(before, through);
      if (team.lane() == 0)
        sums[0] = before;
    };
    if (tile > 0) {
      if (team.lane() == Teams - 1)
        posts.post(tile, posts_type::own_sum, through);
      start_with(posts.sum_before(team, tile, this->op, this->repeatable));
    } else if constexpr (Job::is_exclusive) {
      start_with(this->initial);
    }
    if (team.lane() == Teams - 1)
      posts.post(tile, posts_type::complete, through);
    else if (team.lane() < Teams)
      sums[team.lane() + 1] = through;
  }

  void add_before(sub_group team, const T before, pack<T> (&values)[rows]) const {
    for_each_place([&](std::size_t row, std::size_t column) {
      const bool is_first = Job::is_exclusive && row == 0 && column == 0 && team.lane() == 0;
      values[row][column] = is_first ? before : static_cast<T>(this->op(before, values[row][column]));
    });
  }
};

template <class T, class Initial, class Op>
event scan(const executor &on, shape chosen, view<const T> input, view<T> output, const Initial &initial,
           const Op &op, rounding mode) {
  if (input.size() != output.size())
    throw error(error_kind::invalid_argument, "a scan of " + std::to_string(input.size()) +
                                                  " elements cannot fill " + std::to_string(output.size()));
  if (input.data() != output.data() && std::less()(input.begin(), output.end()) &&
      std::less()(output.begin(), input.end()))
    throw error(error_kind::invalid_argument,
                "the input and the output of a scan overlap, but are not the same");
  using job = scan_job<T, Initial, Op>;
  const job work{input, output, initial, op, mode == rounding::repeatable};
  return chosen == shape::runs ? scan_runs<job>::launch(on, work) : scan_tiles<job>::launch(on, work);
}

} // namespace detail

/// `output[i]` combines `input[0]` to `input[i]`. The two may be the same view.
template <class T, class Op = plus>
PICKET_NEEDS_PLUGIN event inclusive_scan(const executor &on, std::type_identity_t<view<const T>> input,
                                         view<T> output, Op op = {}, rounding mode = rounding::fastest) {
  return detail::scan(on, detail::shape_for(on), input, output, detail::no_initial(), op, mode);
}

/// `output[i]` combines `initial` and the elements before `input[i]`. The two may be the same view.
template <class T, class Op = plus>
PICKET_NEEDS_PLUGIN event exclusive_scan(const executor &on, std::type_identity_t<view<const T>> input,
                                         view<T> output, std::type_identity_t<T> initial, Op op = {},
                                         rounding mode = rounding::fastest) {
  return detail::scan(on, detail::shape_for(on), input, output, initial, op, mode);
}

} // namespace picket
