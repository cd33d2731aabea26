#include "devices/cuda/compile/Target.h"

#include "ir/AddressSpaces.h"
#include "ir/Model.h"
#include "support/Error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <mutex>

using namespace llvm;

namespace picket::cuda {
namespace {

Triple triple() { return Triple("nvptx64-nvidia-cuda"); }

const llvm::Target &backEnd() {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
  });
  std::string why;
  const llvm::Target *found = TargetRegistry::lookupTarget(triple(), why);
  ensure(found != nullptr, why);
  return *found;
}

/// Spells `mov.b64 {low, high}, whole` with a shift, as NVIDIA's own compiler does. The assembler of
/// CUDA 13.0 takes an unpacked half for the low one when it regroups products in a loop, as in `(a * b >> 32)
/// * c`.
std::string withoutUnpacking(StringRef ptx) {
  std::string result;
  raw_string_ostream stream(result);
  for (StringRef line : split(ptx, '\n')) {
    StringRef operands = line.ltrim();
    if (!operands.consume_front("mov.b64 \t{")) {
      stream << line << '\n';
      continue;
    }
    auto [halves, whole] = operands.rtrim(';').split("}, ");
    auto [low, high] = halves.split(", ");
    if (low != "_")
      stream << "\tcvt.u32.u64 \t" << low << ", " << whole << ";\n";
    if (high != "_")
      stream << "\t{ .reg .b64 high; shr.u64 high, " << whole << ", 32; cvt.u32.u64 " << high
             << ", high; }\n";
  }
  return result;
}

} // namespace

Target Target::named(const std::string &name) {
  std::unique_ptr<MCSubtargetInfo> known(backEnd().createMCSubtargetInfo(triple(), "", ""));
  Target target;
  StringRef rest = name;
  if (!rest.consume_front("sm_") || rest.getAsInteger(10, target.capability) ||
      !known->isCPUStringValid(name) || target.capability < oldestCapability)
    throw Error(ErrorKind::InvalidArgument,
                "'" + name + "' is no GPU that Picket compiles for: name one from sm_70 on, such as sm_90");
  return target;
}

Target Target::forDevice(unsigned capability) { return {std::min(capability / 10 * 10, 90U)}; }

std::unique_ptr<TargetMachine> Target::createMachine() const {
  // Newer architectures imply the version of PTX that they need.
  const char *version = capability <= 90 && capability != 88 ? "+ptx78" : "";
  return std::unique_ptr<TargetMachine>(
      backEnd().createTargetMachine(triple(), "sm_" + std::to_string(capability), version, TargetOptions(),
                                    std::nullopt, std::nullopt, CodeGenOptLevel::Default));
}

void retarget(Module &module, const TargetMachine &machine) {
  ir::remapAddressSpaces(module, {.spaces = {{ir::GenericSpace, 0}, {ir::ConstantSpace, ir::GlobalSpace}},
                                  .variablesOfSpaceZero = ir::GlobalSpace});
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
}

std::string emitPtx(Module &module, TargetMachine &machine) {
  SmallString<0> text;
  raw_svector_ostream stream(text);
  legacy::PassManager passes;
  bool failed = machine.addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::AssemblyFile);
  ensure(!failed, "LLVM cannot write PTX");
  passes.run(module);
  return withoutUnpacking(text);
}

} // namespace picket::cuda
