#pragma once
// How a function object becomes a kernel. The plugin lifts an instance of `kernel_entry::run`, and all that
// it calls, out of the program, and replaces the call of `lift` by the address of the result.

#include <picket/group.h>

namespace picket::detail {

/// It depends on `Body` so that only a file with a kernel needs the plugin.
template <class Body>
#ifdef PICKET_PLUGIN
inline constexpr bool has_plugin = true;
#else
inline constexpr bool has_plugin = false;
#endif

/// A lifted kernel, as the plugin lays it out.
struct kernel_image {
  std::uint64_t version;
  const char *bitcode;
  std::size_t bytes;
  void *builds; ///< Belongs to the library.
};

kernel_image *lift(void (*entry)(const void *)) noexcept __asm__("picket.cpp.lift");

/// Throws. The plugin puts it in place of the intrinsics in host code.
[[noreturn]] void outside_kernel() __asm__("picketOutsideKernel");

/// All that a launch hands to its kernel.
template <class Body>
struct frame {
  std::size_t extents[3];
  Body body;
};

struct kernel_entry {
  template <class Body, int Rank>
  PICKET_BUILTIN static void call(frame<Body> &own) {
    if constexpr (std::is_invocable_v<Body &, item>) {
      own.body(item(own.extents, Rank));
    } else {
      intrinsic::group_scope();
      own.body(group(own.extents, Rank));
    }
  }

  template <class Body, int Rank>
  static void run(const void *launched) {
    frame<Body> own = *static_cast<const frame<Body> *>(launched);
    call<Body, Rank>(own);
  }
};

template <class Body, int Rank>
kernel_image &image_of() {
  static_assert(has_plugin<Body>,
                "kernels need Picket's Clang plugin: call picket_enable_kernels(TARGET) in CMake, "
                "or give clang++-22 the options -DPICKET_PLUGIN -fpass-plugin=libpicket-clang.so");
  static_assert(std::is_trivially_copyable_v<Body>,
                "a kernel is copied to the device byte by byte, so it can capture only trivially copyable "
                "values: capture buffer.view(), not the buffer or a container");
  static_assert(std::disjunction_v<std::is_invocable<Body &, item>, std::is_invocable<Body &, group>>,
                "a kernel takes a picket::item or a picket::group");
  return *lift(&kernel_entry::run<Body, Rank>);
}

} // namespace picket::detail
