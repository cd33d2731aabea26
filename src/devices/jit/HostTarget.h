#pragma once
#include <memory>
#include <string>

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace picket::jit {

/// The x86-64 processor that code is made for.
class HostTarget {
public:
  /// `cpu` is an LLVM CPU name, or empty for this machine's. Throws InvalidArgument for an unknown one.
  explicit HostTarget(const std::string &cpu = "");

  /// From PICKET_CPU. Throws InvalidArgument if this machine could not run the code.
  static HostTarget fromSettings();

  const std::string &cpu() const { return cpuName; }
  const std::string &features() const { return featureList; }

  /// The best of "avx512f", "avx2", "avx", "sse4" and "sse2".
  std::string_view isa() const { return bestIsa; }
  unsigned vectorBytes() const { return bestIsa == "avx512f" ? 64 : bestIsa.starts_with("avx") ? 32 : 16; }
  bool hasMaskRegisters() const { return bestIsa == "avx512f"; }
  /// Whether gather and scatter instructions beat scalar code. AMD's do not.
  bool hasFastGathers() const { return hasMaskRegisters() && !cpuName.starts_with("znver"); }

  /// One for each compilation, since threads cannot share it. `optimization` is 0 to 3.
  std::unique_ptr<llvm::TargetMachine> makeMachine(unsigned optimization = 2) const;

  /// Gives kernel IR this target's triple, calling convention and function attributes. Address spaces keep
  /// their numbers, which all mean plain memory on x86, and every type keeps its layout.
  void retarget(llvm::Module &module) const;

private:
  std::string cpuName;
  std::string featureList;
  std::string_view bestIsa;
};

} // namespace picket::jit
