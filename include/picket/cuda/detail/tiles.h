#pragma once
// `thread_block_tile`: a part of a warp, or several warps.

namespace __picket {

template <unsigned TileSize>
class TileShape {
public:
  static_assert(TileSize > 0 && TileSize <= 1024 && (TileSize & (TileSize - 1)) == 0,
                "the size of a tile is a power of two, at most 1024");

  static PICKET_DEVICE_CODE constexpr unsigned num_threads() { return TileSize; }
  static PICKET_DEVICE_CODE constexpr unsigned size() { return TileSize; }
  static PICKET_DEVICE_CODE unsigned thread_rank() {
    return (TileSize <= warpSize ? lane() : blockRank()) % TileSize;
  }
  PICKET_DEVICE_CODE unsigned meta_group_rank() const { return index; }
  PICKET_DEVICE_CODE unsigned meta_group_size() const { return count; }

protected:
  template <class Parent>
  PICKET_DEVICE_CODE explicit TileShape(const Parent &parent)
      : index(parent.thread_rank() / TileSize), count((parent.size() + TileSize - 1) / TileSize) {}

private:
  unsigned index, count;
};

template <unsigned TileSize, bool WithinWarp = (TileSize <= warpSize)>
class Tile : public cooperative_groups::thread_group, public TileShape<TileSize> {
public:
  using TileShape<TileSize>::num_threads;
  using TileShape<TileSize>::size;
  using TileShape<TileSize>::thread_rank;

  template <class Parent>
  PICKET_DEVICE_CODE explicit Tile(const Parent &parent)
      : thread_group(mask()), TileShape<TileSize>(parent) {}

  static PICKET_DEVICE_CODE void sync() { __syncwarp(mask()); }

#define PICKET_TILE_SHUFFLE(name, source)                                                                    \
  template <class Value>                                                                                     \
  static PICKET_DEVICE_CODE Value name(Value value, unsigned selector) {                                     \
    return shuffle(mask(), value, source(selector, TileSize));                                               \
  }
  PICKET_TILE_SHUFFLE(shfl, laneAt)
  PICKET_TILE_SHUFFLE(shfl_up, laneBelow)
  PICKET_TILE_SHUFFLE(shfl_down, laneAbove)
  PICKET_TILE_SHUFFLE(shfl_xor, laneAcross)
#undef PICKET_TILE_SHUFFLE

  static PICKET_DEVICE_CODE int any(int predicate) { return __any_sync(mask(), predicate); }
  static PICKET_DEVICE_CODE int all(int predicate) { return __all_sync(mask(), predicate); }
  static PICKET_DEVICE_CODE unsigned ballot(int predicate) {
    return __ballot_sync(mask(), predicate) >> first();
  }
  template <class Value>
  static PICKET_DEVICE_CODE unsigned match_any(Value value) {
    return __match_any_sync(mask(), value) >> first();
  }
  template <class Value>
  static PICKET_DEVICE_CODE unsigned match_all(Value value, int &allEqual) {
    return __match_all_sync(mask(), value, &allEqual) >> first();
  }

private:
  static PICKET_DEVICE_CODE unsigned first() { return lane() & -TileSize; }
  static PICKET_DEVICE_CODE unsigned mask() { return TileSize == warpSize ? ~0u : segmentMask(TileSize); }
};

/// Kernel IR has no barrier for some of a block's warps, so they meet at a counter in shared memory. That
/// relies on a spinning warp letting the others run, which every device promises.
template <unsigned TileSize>
class Tile<TileSize, false> : public TileShape<TileSize> {
public:
  using TileShape<TileSize>::thread_rank;
  static constexpr unsigned __warps = TileSize / warpSize;

  template <class Parent>
  PICKET_DEVICE_CODE explicit Tile(const Parent &parent) : TileShape<TileSize>(parent) {
    parent.sync();
    if (thread_rank() == 0)
      *arrivals() = 0;
    parent.sync();
  }

  static PICKET_DEVICE_CODE void sync() {
    __syncwarp();
    if (lane() == 0) {
      unsigned round = onArrivals<AtomicOp::Add, MemoryOrder::AcquireRelease>() / __warps;
      while (onArrivals<AtomicOp::Load, MemoryOrder::Acquire>() / __warps == round) {
      }
    }
    __syncwarp();
  }

  /// Has one thread of each warp publish a value, then returns `use(values)`.
  template <class Value, class Use>
  static PICKET_DEVICE_CODE Value __exchange(bool publishes, Value value, Use use) {
    __shared__ __align__(alignof(Value)) char room[1024 / warpSize * sizeof(Value)];
    Value *values = (Value *)room + blockRank() / TileSize * __warps;
    if (publishes)
      values[thread_rank() / warpSize] = value;
    sync();
    Value result = use(values);
    sync();
    return result;
  }

  /// All must name the same rank.
  template <class Value>
  static PICKET_DEVICE_CODE Value shfl(Value value, unsigned rank) {
    return __exchange(thread_rank() == rank, value,
                      [=](Value *values) PICKET_LAMBDA { return values[rank / warpSize]; });
  }

  static PICKET_DEVICE_CODE int any(int predicate) {
    return __exchange(lane() == 0, __any_sync(~0u, predicate),
                      [](int *votes) PICKET_LAMBDA { return __any_sync(~0u, votes[lane() % __warps]); });
  }
  static PICKET_DEVICE_CODE int all(int predicate) { return !any(!predicate); }

private:
  static PICKET_DEVICE_CODE unsigned *arrivals() {
    __shared__ unsigned counters[1024 / TileSize];
    return &counters[blockRank() / TileSize];
  }

  template <AtomicOp Op, MemoryOrder Order>
  static PICKET_DEVICE_CODE unsigned onArrivals() {
    return atomic(Op, Order, MemoryOrder::Relaxed, Scope::WorkGroup, arrivals(), 1u, 0u);
  }
};

} // namespace __picket

namespace cooperative_groups {

template <unsigned TileSize, class Parent = void>
class thread_block_tile;

template <unsigned TileSize>
class thread_block_tile<TileSize, void> : public __picket::Tile<TileSize> {
public:
  template <class Parent>
  PICKET_DEVICE_CODE explicit thread_block_tile(const Parent &parent) : __picket::Tile<TileSize>(parent) {}
  template <class Parent>
  PICKET_DEVICE_CODE thread_block_tile(const thread_block_tile<TileSize, Parent> &tile)
      : __picket::Tile<TileSize>(static_cast<const __picket::Tile<TileSize> &>(tile)) {}
};

template <unsigned TileSize, class Parent>
class thread_block_tile : public thread_block_tile<TileSize, void> {
public:
  PICKET_DEVICE_CODE explicit thread_block_tile(const Parent &parent)
      : thread_block_tile<TileSize, void>(parent) {}
};

} // namespace cooperative_groups
