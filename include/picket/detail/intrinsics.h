#pragma once
// The functions that only Picket's compiler defines. Their names and numbers are those of kernel IR.

#include <cstddef>
#include <cstdint>

/// Marks a function that becomes part of the line that calls it, so that reports name the user's line.
#ifdef __clang__
#define PICKET_BUILTIN [[gnu::always_inline, gnu::nodebug]] inline
#define PICKET_UNSEEN [[gnu::nodebug]]
#define PICKET_UNROLL _Pragma("unroll")
#else
#define PICKET_BUILTIN inline
#define PICKET_UNSEEN
#define PICKET_UNROLL
#endif

namespace picket {

enum class memory_order : unsigned { relaxed, acquire, release, acq_rel, seq_cst };

/// The work-items that an atomic operation, a fence or a barrier synchronizes with.
enum class memory_scope : unsigned { sub_group = 1, group, device, system };

/// The memory that a fence or a barrier orders.
enum class memory_space : unsigned { none, local, global, all };

namespace detail {

enum class query : unsigned {
  global_id,
  local_id,
  group_id,
  group_size = 4,
  group_count = 6,
  lane = 9,
  sub_group_id,
  sub_group_size,
  max_sub_group_size,
  sub_group_count
};
enum class who : unsigned { group, alive_group, sub_group };
enum class atomic_op : unsigned {
  load,
  store,
  exchange,
  compare_exchange,
  add,
  sub,
  bit_and,
  bit_or,
  bit_xor,
  min,
  max,
  unsigned_min,
  unsigned_max
};
enum class collective_op : unsigned { shuffle, broadcast, any, all, ballot, reduce = 6, inclusive_scan };
enum class combine : unsigned {
  none,
  add,
  mul,
  min,
  max,
  unsigned_min,
  unsigned_max,
  bit_and,
  bit_or,
  bit_xor
};

namespace intrinsic {

std::size_t ask(query, unsigned dimension) __asm__("picket.query");
void barrier(who, memory_scope, memory_space, unsigned mask) __asm__("picket.barrier");
void fence(memory_order, memory_scope, memory_space) __asm__("picket.fence");

#define PICKET_OPERATIONS_ON(T, suffix)                                                                      \
  T atomic(atomic_op, memory_order, memory_order failure, memory_scope, void *, T value,                     \
           T expected) __asm__("picket.atomic." suffix ".p0");                                               \
  T collective(collective_op, who, combine, T value, unsigned operand,                                       \
               unsigned mask) __asm__("picket.collective." suffix);
PICKET_OPERATIONS_ON(std::uint32_t, "i32")
PICKET_OPERATIONS_ON(std::uint64_t, "i64")
PICKET_OPERATIONS_ON(float, "f32")
PICKET_OPERATIONS_ON(double, "f64")
#undef PICKET_OPERATIONS_ON

/// Each call site is one array in local memory.
void *local(std::size_t bytes, std::size_t alignment) __asm__("picket.cpp.local");

/// A kernel that calls `group_scope` runs once for each group. A function in it that calls `item_scope` runs
/// on every work-item.
void group_scope() __asm__("picket.cpp.group_scope");
void item_scope() __asm__("picket.cpp.item_scope");

/// Each call site gets its own offset into `item_storage`, which is private to the calling work-item.
std::size_t reserve_per_item(std::size_t bytes, std::size_t alignment) __asm__("picket.cpp.reserve_per_item");
char *item_storage() __asm__("picket.cpp.item_storage");

} // namespace intrinsic
} // namespace detail
} // namespace picket
