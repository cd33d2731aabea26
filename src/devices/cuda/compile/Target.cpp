#include "devices/cuda/compile/Target.h"

#include "ir/AddressSpaces.h"
#include "ir/Model.h"
#include "support/Error.h"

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
  return text.str().str();
}

} // namespace picket::cuda
