#include "devices/jit/ProgramVariables.h"

#include "devices/jit/CodeGeneration.h"
#include "devices/jit/HostTarget.h"
#include "ir/Model.h"
#include "ir/OwnedModule.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace picket::jit {
namespace {

// Keeps a variable called `memcpy` apart from the function.
constexpr StringLiteral symbolPrefix = "variable.";

/// Gives the shared variables their symbols and external linkage.
SmallVector<GlobalVariable *> publish(Module &module) {
  SmallVector<GlobalVariable *> shared;
  for (GlobalVariable &variable : module.globals()) {
    if (variable.getAddressSpace() == ir::LocalSpace || variable.isDeclaration() ||
        variable.getName().starts_with("llvm."))
      continue;
    variable.setName(symbolPrefix + (variable.hasName() ? variable.getName().str() : utostr(shared.size())));
    variable.setLinkage(GlobalValue::ExternalLinkage);
    variable.setVisibility(GlobalValue::DefaultVisibility);
    variable.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
    variable.setComdat(nullptr);
    variable.setSection("");
    variable.setDSOLocal(false);
    shared.push_back(&variable);
  }
  return shared;
}

} // namespace

ProgramVariables::ProgramVariables(const ir::KernelModule &module, const HostTarget &target) {
  ir::OwnedModule copy = module.load();
  SmallVector<GlobalVariable *> shared = publish(*copy);
  if (shared.empty())
    return;
  StripDebugInfo(*copy);
  for (Function &function : *copy) {
    function.deleteBody();
    function.setComdat(nullptr);
  }
  for (GlobalVariable &variable : make_early_inc_range(copy->globals()))
    if (variable.getAddressSpace() == ir::LocalSpace || variable.getName().starts_with("llvm.")) {
      variable.replaceAllUsesWith(Constant::getNullValue(variable.getType()));
      variable.eraseFromParent();
    }
  // The host may write a constant through `variable`, which must not fault.
  for (GlobalVariable *variable : shared)
    variable->setConstant(false);
  target.retarget(*copy);
  data.emplace(emitObject(*copy, *target.makeMachine(0)), nullptr);
  for (GlobalVariable *variable : shared)
    byName[variable->getName().drop_front(symbolPrefix.size()).str()] = {
        reinterpret_cast<runtime::Address>(data->address(variable->getName())),
        copy->getDataLayout().getTypeAllocSize(variable->getValueType())};
}

void ProgramVariables::import(Module &module) {
  for (GlobalVariable *variable : publish(module)) {
    if (variable->isConstant() && !variable->isExternallyInitialized()) {
      variable->setLinkage(GlobalValue::AvailableExternallyLinkage);
    } else {
      variable->setInitializer(nullptr);
    }
  }
}

void *ProgramVariables::resolve(std::string_view symbol) const {
  StringRef name = symbol;
  std::optional<runtime::Variable> variable = name.consume_front(symbolPrefix) ? find(name) : std::nullopt;
  return variable ? reinterpret_cast<void *>(variable->address) : nullptr;
}

std::optional<runtime::Variable> ProgramVariables::find(std::string_view name) const {
  auto found = byName.find(name);
  return found == byName.end() ? std::nullopt : std::optional(found->second);
}

} // namespace picket::jit
