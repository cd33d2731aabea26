#pragma once
#include <picket/detail/intrinsics.h>

#include <type_traits>

namespace picket {

namespace detail {

/// The type in which the intrinsics take a `T` of 4 or 8 bytes.
template <class T>
using word_for = std::conditional_t<std::is_floating_point_v<T>, T,
                                    std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>;

} // namespace detail

/// Atomic operations on an object in global or local memory, as with `std::atomic_ref`. Each has the order
/// and the scope that the reference was made with. A load takes only the acquiring half of the order, and a
/// store only the releasing half.
template <class T>
class atomic_ref {
  static_assert(std::is_trivially_copyable_v<T> && (sizeof(T) == 4 || sizeof(T) == 8) &&
                    alignof(T) == sizeof(T),
                "an atomic object is trivially copyable, and its size and alignment are both 4 or both 8");
  using op = detail::atomic_op;
  static constexpr bool is_number = std::is_arithmetic_v<T>;
  static constexpr bool is_integer = std::is_integral_v<T>;

public:
  using value_type = std::remove_cv_t<T>;

  PICKET_BUILTIN explicit atomic_ref(T &object, memory_order order = memory_order::seq_cst,
                                     memory_scope scope = memory_scope::device)
      : object_(&object), order_(order), scope_(scope) {}
  atomic_ref(const atomic_ref &) = default;
  atomic_ref &operator=(const atomic_ref &) = delete;

  PICKET_BUILTIN value_type load() const { return apply<op::load>(without(memory_order::release), {}); }
  PICKET_BUILTIN void store(value_type value) const {
    apply<op::store>(without(memory_order::acquire), to_word(value));
  }
  PICKET_BUILTIN value_type exchange(value_type value) const { return update<op::exchange>(value); }

  /// Stores `desired` if the object has the bits of `expected`, and otherwise loads it into `expected`. It
  /// never fails spuriously.
  PICKET_BUILTIN bool compare_exchange(value_type &expected, value_type desired) const {
    using bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    const auto wanted = __builtin_bit_cast(bits, expected);
    expected = apply<op::compare_exchange>(order_, to_word(desired), to_word(expected));
    return __builtin_bit_cast(bits, expected) == wanted;
  }

  // These return the value from before the operation.
  // clang-format off
  PICKET_BUILTIN T fetch_add(T value) const requires is_number { return update<op::add>(value); }
  PICKET_BUILTIN T fetch_sub(T value) const requires is_number { return update<op::sub>(value); }
  PICKET_BUILTIN T fetch_and(T value) const requires is_integer { return update<op::bit_and>(value); }
  PICKET_BUILTIN T fetch_or(T value) const requires is_integer { return update<op::bit_or>(value); }
  PICKET_BUILTIN T fetch_xor(T value) const requires is_integer { return update<op::bit_xor>(value); }
  PICKET_BUILTIN T fetch_min(T value) const requires is_number {
    return update<std::is_signed_v<T> ? op::min : op::unsigned_min>(value);
  }
  PICKET_BUILTIN T fetch_max(T value) const requires is_number {
    return update<std::is_signed_v<T> ? op::max : op::unsigned_max>(value);
  }

  // These return nothing, which spares a GPU the wait for the old value.
  PICKET_BUILTIN void operator+=(T value) const requires is_number { fetch_add(value); }
  PICKET_BUILTIN void operator-=(T value) const requires is_number { fetch_sub(value); }
  PICKET_BUILTIN void operator&=(T value) const requires is_integer { fetch_and(value); }
  PICKET_BUILTIN void operator|=(T value) const requires is_integer { fetch_or(value); }
  PICKET_BUILTIN void operator^=(T value) const requires is_integer { fetch_xor(value); }
  // clang-format on

private:
  using word = detail::word_for<value_type>;

  PICKET_BUILTIN static word to_word(value_type value) { return __builtin_bit_cast(word, value); }

  PICKET_BUILTIN memory_order without(memory_order half) const {
    // `acq_rel` has the bits of `acquire` and `release`, and `seq_cst` has neither.
    return static_cast<memory_order>(static_cast<unsigned>(order_) & ~static_cast<unsigned>(half));
  }

  template <op Op>
  PICKET_BUILTIN value_type update(value_type value) const {
    return apply<Op>(order_, to_word(value));
  }

  template <op Op>
  PICKET_BUILTIN value_type apply(memory_order order, word value, word expected = {}) const {
    static_assert(Op == op::load || !std::is_const_v<T>, "a constant object can only be loaded");
    const word old = detail::intrinsic::atomic(Op, order, without(memory_order::release), scope_,
                                               const_cast<value_type *>(object_), value, expected);
    return __builtin_bit_cast(value_type, old);
  }

  T *object_;
  memory_order order_;
  memory_scope scope_;
};

/// Orders the caller's accesses as `std::atomic_thread_fence` does, for the work-items of `scope`.
PICKET_BUILTIN void fence(memory_order order = memory_order::seq_cst,
                          memory_scope scope = memory_scope::device,
                          memory_space spaces = memory_space::all) {
  detail::intrinsic::fence(order, scope, spaces);
}

} // namespace picket
