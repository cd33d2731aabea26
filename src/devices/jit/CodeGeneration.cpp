#include "devices/jit/CodeGeneration.h"

#include "support/Error.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Pass.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace picket::jit {
namespace {

/// Kernels use the host's memory in place, and `malloc` does not align it for a `float8`. A move that insists
/// on alignment would end the process then, and is no faster otherwise.
void avoidAlignedMoves(Function &function) {
  constexpr Align widestScalar = Align::Constant<8>();
  for (Instruction &instruction : instructions(function)) {
    if (isa<LoadInst, StoreInst>(instruction) && !instruction.hasMetadata(LLVMContext::MD_nontemporal))
      setLoadStoreAlignment(&instruction, std::min(getLoadStoreAlignment(&instruction), widestScalar));
    if (auto *call = dyn_cast<IntrinsicInst>(&instruction))
      for (unsigned index = 0; index < call->arg_size(); ++index)
        if (call->getParamAlign(index).valueOrOne() > widestScalar)
          call->addParamAttr(index, Attribute::getWithAlignment(function.getContext(), widestScalar));
  }
  for (Argument &argument : function.args())
    if (!argument.hasByValAttr())
      argument.removeAttr(Attribute::Alignment);
}

/// In LLVM 22, the pass that shortens AVX-512 encodings can erase a `vpmovd2m` whose mask a `kshift` still
/// reads. All that it gains is a few bytes.
class SoundPasses : public legacy::PassManager {
  void add(Pass *pass) override {
    if (pass->getPassName() == "Compressing EVEX instrs when possible")
      delete pass;
    else
      PassManager::add(pass);
  }
};

std::string emit(Module &module, TargetMachine &machine, CodeGenFileType type) {
  for (Function &function : module)
    avoidAlignedMoves(function);
  SmallString<0> bytes;
  {
    raw_svector_ostream stream(bytes);
    SoundPasses passes;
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
