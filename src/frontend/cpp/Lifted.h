#pragma once
// What the Clang plugin and the front end agree on. A lifted kernel is a module of the host's IR that holds
// one entry function and all that it reaches, without exception handling. Programs embed it, so it is
// versioned.

#include <llvm/ADT/StringRef.h>
#include <llvm/ADT/StringSwitch.h>

namespace picket::frontend::cpp {

inline constexpr unsigned liftedVersion = 1;

/// `void (const frame *)`. A frame holds the range's extents and the kernel's function object.
inline constexpr llvm::StringLiteral entryName = "entry";

/// Named metadata: `!{!"kernel name", i64 frame bytes, i64 frame alignment}`.
inline constexpr llvm::StringLiteral frameMetadata = "picket.cpp.frame";

/// Named metadata with a `!{!"capture name", i64 offset, i64 is local}` for each pointer in the frame.
inline constexpr llvm::StringLiteral capturesMetadata = "picket.cpp.captures";

/// The functions of the C and C++ libraries, other than mathematics, that a kernel may call.
enum class LibraryCall {
  None,
  Printf,
  FortifiedPrintf,
  SizedPrintf, ///< glibc's fortified overload for Clang, which gets the format's size after the format.
  FailedAssert,
  FailedLibraryAssert,
  Abort,
  CompareMemory,
  FortifiedCopy,
  FortifiedMove,
  FortifiedSet,
  HostCheck,
  MultiplyComplex,
  DivideComplex,
};

inline LibraryCall classifyLibraryCall(llvm::StringRef name) {
  return llvm::StringSwitch<LibraryCall>(name)
      .Case("printf", LibraryCall::Printf)
      .Case("__printf_chk", LibraryCall::FortifiedPrintf)
      .Cases({"_ZL6printfPKcU17pass_object_size1z", "_ZL6printfPKcU25pass_dynamic_object_size1z"},
             LibraryCall::SizedPrintf)
      .Case("__assert_fail", LibraryCall::FailedAssert)
      .Case("_ZSt21__glibcxx_assert_failPKciS0_S0_", LibraryCall::FailedLibraryAssert)
      .Cases({"abort", "_ZSt9terminatev", "llvm.trap", "llvm.debugtrap", "llvm.ubsantrap"},
             LibraryCall::Abort)
      .Cases({"memcmp", "bcmp"}, LibraryCall::CompareMemory)
      .Case("__memcpy_chk", LibraryCall::FortifiedCopy)
      .Case("__memmove_chk", LibraryCall::FortifiedMove)
      .Case("__memset_chk", LibraryCall::FortifiedSet)
      .Case("picketCheckPart", LibraryCall::HostCheck)
      .Cases({"__mulsc3", "__muldc3"}, LibraryCall::MultiplyComplex)
      .Cases({"__divsc3", "__divdc3"}, LibraryCall::DivideComplex)
      .Default(LibraryCall::None);
}

} // namespace picket::frontend::cpp
