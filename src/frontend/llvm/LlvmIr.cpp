#include "frontend/llvm/LlvmIr.h"

#include "frontend/CMath.h"
#include "frontend/llvm/Atomics.h"
#include "frontend/llvm/GuardedReader.h"
#include "frontend/llvm/Kernels.h"
#include "frontend/llvm/Nvvm.h"
#include "frontend/spirv/Instructions.h"
#include "ir/AddressSpaces.h"
#include "ir/Passes.h"
#include "ir/Verifier.h"
#include "support/Error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/AttributeMask.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace picket::frontend {
namespace {

void setFlag(Module &module, StringRef flag) { module.setModuleFlag(Module::Max, flag, 1); }

/// A producer that did not know a barrier for what it is has inferred false things of all that call it.
void dropInferredAttributes(Module &module) {
  using enum Attribute::AttrKind;
  AttributeMask ofFunctions, ofParameters;
  for (auto kind : {Memory, NoSync, NoCallback, NoFree, WillReturn, MustProgress, Speculatable, NoDuplicate,
                    NoInline, OptimizeNone})
    ofFunctions.addAttribute(kind);
  for (auto kind : {ReadNone, ReadOnly, WriteOnly, Initializes, Captures})
    ofParameters.addAttribute(kind);
  auto clean = [&](auto &holder) {
    holder.removeFnAttrs(ofFunctions);
    holder.addFnAttr(Convergent);
    for (unsigned index = 0; index < holder.arg_size(); ++index)
      holder.removeParamAttrs(index, ofParameters);
  };
  for (Function &function : module) {
    if (function.isIntrinsic() || ir::isAbstract(function))
      continue;
    clean(function);
    for (Instruction &instruction : instructions(function)) {
      instruction.setMetadata(LLVMContext::MD_invariant_load, nullptr);
      auto *call = dyn_cast<CallInst>(&instruction);
      if (!call || call->getIntrinsicID())
        continue;
      call->setAAMetadata(AAMDNodes());
      if (call->getCalledFunction() && ir::isAbstract(*call->getCalledFunction()))
        call->setAttributes({});
      else
        clean(*call);
    }
  }
}

void normalizeVariables(Module &module) {
  for (GlobalVariable &variable : make_early_inc_range(module.globals())) {
    if (variable.getName() == "llvm.used" || variable.getName() == "llvm.compiler.used")
      variable.eraseFromParent();
    // Some producers write zeros here, but no GPU clears local memory.
    else if (variable.getAddressSpace() == ir::LocalSpace && variable.hasInitializer())
      variable.setInitializer(UndefValue::get(variable.getValueType()));
  }
}

void setNumbers(Function &kernel, StringRef key, ArrayRef<unsigned> numbers) {
  IRBuilder<> builder(kernel.getContext());
  SmallVector<Metadata *> operands;
  for (unsigned number : numbers)
    operands.push_back(ConstantAsMetadata::get(builder.getInt32(number)));
  kernel.setMetadata(key, MDNode::get(kernel.getContext(), operands));
}

void retargetNvptx(Module &module) {
  lowerNvvm(module);
  lowerLibdevice(module);
  ir::retargetToKernelIr(module);
  setFlag(module, "picket.unified_spaces");
  setFlag(module, "picket.volatile_is_atomic");
  for (Function &function : module) {
    if (!ir::isKernel(function))
      continue;
    setNumbers(function, "intel_reqd_sub_group_size", {32});
    SmallVector<unsigned> groupSize;
    for (StringRef extent : split(function.getFnAttribute("nvvm.reqntid").getValueAsString(), ','))
      if (unsigned number = 0; to_integer(extent, number))
        groupSize.push_back(number);
    if (!groupSize.empty())
      setNumbers(function, "reqd_work_group_size", groupSize);
  }
}

/// The mangled forms are left for the built-in library.
Value *lowerAliveOnlyBarrier(ImportedCall &call, StringRef) {
  SmallVector<Value *> operands{call.word(0)};
  if (call.count() > 1)
    operands.push_back(call.word(1));
  return call.builtin(call.name, operands);
}

} // namespace

void importModule(Module &module, StringRef language) {
  normalizeVariables(module);
  if (any_of(module, [](const Function &function) { return function.getName().starts_with("llvm.masked."); }))
    ir::runPasses(module, "function(scalarize-masked-mem-intrin)");
  if (lowerLlvmAtomics(module))
    setFlag(module, "picket.unified_spaces");
  lowerCalls(module, "work_group_barrier_alive_onlyEXT", lowerAliveOnlyBarrier);
  if (module.getTargetTriple().isNVPTX()) {
    retargetNvptx(module);
  } else {
    Triple spir64("spir64-unknown-unknown");
    module.setTargetTriple(spir64);
    module.setDataLayout(spir64.computeDataLayout());
  }
  if (lowerSpirVInstructions(module))
    setFlag(module, "picket.legacy_group_scope");
  lowerCMath(module);
  normalizeKernels(module);
  dropInferredAttributes(module);
  module.setModuleFlag(Module::Warning, "picket.language", MDString::get(module.getContext(), language));
  ir::verify(module);
}

ir::OwnedModule translateLlvmIr(const Source &source) {
  std::string name = source.name.empty() ? "<module>" : source.name;
  ir::OwnedModule module = readUntrusted(source.contents, name);
  const Triple &triple = module->getTargetTriple();
  if (!is_contained({Triple::spir64, Triple::spirv64, Triple::nvptx64}, triple.getArch()))
    throw Error(
        ErrorKind::InvalidInput,
        formatv("{0}: the target triple is '{1}', but must be spir64 or nvptx64", name, triple.str()));

  Metadata *stamp = module->getModuleFlag("picket.ir.version");
  if (!stamp) {
    importModule(*module, "llvm");
    return module;
  }
  const auto *version = mdconst::dyn_extract<ConstantInt>(stamp);
  if (!version || !version->equalsInt(ir::formatVersion))
    throw Error(ErrorKind::InvalidInput,
                formatv("{0}: the kernel IR is not of version {1}, which this Picket reads", name,
                        ir::formatVersion));
  dropInferredAttributes(*module);
  ir::verify(*module);
  return module;
}

} // namespace picket::frontend
