#include "devices/jit/CodeGeneration.h"

#include "support/Error.h"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace picket::jit {
namespace {

std::string emit(Module &module, TargetMachine &machine, CodeGenFileType type) {
  SmallString<0> bytes;
  {
    raw_svector_ostream stream(bytes);
    legacy::PassManager passes;
    ensure(!machine.addPassesToEmitFile(passes, stream, nullptr, type), "the target emits no code");
    passes.run(module);
  }
  return std::string(bytes);
}

} // namespace

std::string emitObject(Module &module, TargetMachine &machine) {
  return emit(module, machine, CodeGenFileType::ObjectFile);
}

std::string emitAssembly(Module &module, TargetMachine &machine) {
  return emit(module, machine, CodeGenFileType::AssemblyFile);
}

} // namespace picket::jit
