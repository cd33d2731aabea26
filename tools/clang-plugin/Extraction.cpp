#include "Extraction.h"

#include "frontend/cpp/Lifted.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace picket::plugin {
namespace {

bool isInstrumentation(const CallInst &call) {
  const Function *callee = call.getCalledFunction();
  return isa<InstrProfInstBase>(call) || call.getIntrinsicID() == Intrinsic::fake_use ||
         (callee &&
          (callee->getName().starts_with("__ubsan_handle_") || callee->getName().starts_with("__asan_")));
}

void removeHostOnlyPaths(Function &function) {
  for (BasicBlock &block : function)
    if (auto *invoke = dyn_cast<InvokeInst>(block.getTerminator()))
      changeToCall(invoke);
  EliminateUnreachableBlocks(function);
  function.setPersonalityFn(nullptr);
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (auto *call = dyn_cast<CallInst>(&instruction); call && isInstrumentation(*call))
      call->eraseFromParent();
}

/// When it optimizes, Clang has already replaced the declarations of variables by records of their stores.
void restoreDeclarations(Function &function) {
  for (Instruction &instruction : function.getEntryBlock())
    if (auto *variable = dyn_cast<AllocaInst>(&instruction))
      for (DbgVariableRecord *assignment : at::getDVRAssignmentMarkers(variable))
        DbgVariableRecord::createDVRDeclare(variable, assignment->getVariable(), assignment->getExpression(),
                                            assignment->getDebugLoc(), *assignment);
  at::deleteAll(&function);
}

class Extractor final : ValueMaterializer {
public:
  explicit Extractor(Module &host) : kernel(std::make_unique<Module>("kernel", host.getContext())) {
    kernel->setSourceFileName(host.getSourceFileName());
    kernel->setTargetTriple(host.getTargetTriple());
    kernel->setDataLayout(host.getDataLayout());
    if (!host.debug_compile_units().empty())
      kernel->addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
    dropHostDebugLists(host);
  }

  std::unique_ptr<Module> run(Function &entry) {
    auto *root = cast<Function>(MapValue(&entry, copies, RF_None, nullptr, this));
    reached.insert(root);
    for (size_t next = 0; next < reached.size(); ++next)
      define(*reached[next]);
    root->setLinkage(GlobalValue::ExternalLinkage);
    copies.clear();
    for (GlobalValue &global : make_early_inc_range(kernel->global_values())) {
      if (!reached.contains(&global)) {
        global.removeDeadConstantUsers();
        global.eraseFromParent();
      }
    }
    return std::move(kernel);
  }

private:
  /// These lists would bring along the types of the whole translation unit.
  void dropHostDebugLists(const Module &host) {
    MDTuple *empty = MDTuple::get(host.getContext(), {});
    auto drop = [&](Metadata *list) {
      if (list)
        copies.MD()[list].reset(empty);
    };
    for (const DICompileUnit *unit : host.debug_compile_units())
      for (Metadata *list :
           {unit->getRawEnumTypes(), unit->getRawRetainedTypes(), unit->getRawGlobalVariables(),
            unit->getRawImportedEntities(), unit->getRawMacros()})
        drop(list);
    for (const Function &function : host)
      if (const DISubprogram *subprogram = function.getSubprogram())
        drop(subprogram->getRawRetainedNodes());
  }

  /// Declares a global when a copy first names it. It is defined only if the name survives.
  Value *materialize(Value *value) override {
    auto *global = dyn_cast<GlobalValue>(value);
    if (!global)
      return nullptr;
    // Clang makes some constructors aliases of others.
    if (GlobalObject *aliasee = global->getAliaseeObject(); aliasee && isa<GlobalAlias>(global))
      global = aliasee;
    if (GlobalValue *declared = global->hasName() ? kernel->getNamedValue(global->getName()) : nullptr)
      return declared;

    GlobalObject *copy = nullptr;
    if (auto *variable = dyn_cast<GlobalVariable>(global)) {
      auto *declared = new GlobalVariable(*kernel, variable->getValueType(), variable->isConstant(),
                                          GlobalValue::ExternalLinkage, nullptr, variable->getName());
      declared->setAlignment(variable->getAlign());
      copy = declared;
    } else {
      Function *declared = Function::Create(cast<FunctionType>(global->getValueType()),
                                            GlobalValue::ExternalLinkage, global->getName(), *kernel);
      if (const auto *function = dyn_cast<Function>(global))
        declared->setAttributes(function->getAttributes());
      copy = declared;
    }
    originals[copy] = global;
    return copy;
  }

  void define(GlobalValue &copy) {
    if (frontend::cpp::classifyLibraryCall(copy.getName()) == frontend::cpp::LibraryCall::SizedPrintf)
      return;
    GlobalValue *original = originals.lookup(&copy);
    if (auto *function = dyn_cast<Function>(original); function && !function->isDeclaration()) {
      defineFunction(cast<Function>(copy), *function);
    } else if (auto *variable = dyn_cast<GlobalVariable>(original);
               variable && variable->isConstant() && variable->hasInitializer()) {
      Constant *value = MapValue(variable->getInitializer(), copies, RF_None, nullptr, this);
      cast<GlobalVariable>(copy).setInitializer(value);
      copy.setLinkage(GlobalValue::InternalLinkage);
      reach(*value);
    }
  }

  void defineFunction(Function &copy, const Function &original) {
    for (auto [from, to] : zip(original.args(), copy.args()))
      copies[&from] = &to;
    SmallVector<ReturnInst *> returns;
    CloneFunctionInto(&copy, &original, copies, CloneFunctionChangeType::DifferentModule, returns, "",
                      nullptr, nullptr, this);
    copy.setLinkage(GlobalValue::InternalLinkage);
    copy.setSection("");
    DISubprogram *subprogram = copy.getSubprogram();
    copy.clearMetadata();
    copy.setSubprogram(subprogram);
    removeHostOnlyPaths(copy);
    restoreDeclarations(copy);
    for (Instruction &instruction : instructions(copy))
      for (Value *operand : instruction.operands())
        reach(*operand);
  }

  void reach(Value &value) {
    if (auto *global = dyn_cast<GlobalValue>(&value))
      reached.insert(global);
    else if (auto *constant = dyn_cast<Constant>(&value))
      for (Value *part : constant->operands())
        reach(*part);
  }

  std::unique_ptr<Module> kernel;
  ValueToValueMapTy copies;
  DenseMap<GlobalValue *, GlobalValue *> originals;
  SetVector<GlobalValue *> reached;
};

} // namespace

std::unique_ptr<Module> extract(Function &entry) { return Extractor(*entry.getParent()).run(entry); }

} // namespace picket::plugin
