#include "devices/check/compile/Variables.h"

#include "devices/check/LibraryFiles.h"
#include "devices/check/compile/Padding.h"
#include "devices/check/compile/Subscripts.h"
#include "ir/Operations.h"
#include "ir/Passes.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace picket::check {
namespace {

void tagVariables(Function &function) {
  LLVMContext &context = function.getContext();
  for (AllocaInst *variable : ir::collect<AllocaInst>(function)) {
    TinyPtrVector<DbgVariableRecord *> records = findDVRDeclares(variable);
    DILocalVariable *declared = records.empty() ? nullptr : records.front()->getVariable();
    StringRef name = declared ? declared->getName() : variable->getName().split('.').first;
    variable->setMetadata(variableTag, MDNode::get(context, {MDString::get(context, name), declared}));
  }
  for (Instruction &instruction : instructions(function))
    instruction.dropDbgRecords();
}

/// Adds the loads that may come before any store.
void findEarlyReads(AllocaInst &variable, const DominatorTree &dominators,
                    SmallVectorImpl<LoadInst *> &loads) {
  SmallVector<User *> stores(variable.users());
  erase_if(stores, [](const User *user) { return !isa<StoreInst>(user); });
  // The initializer comes first, and settles most loads at once.
  std::ranges::sort(stores, {}, [&](User *store) {
    return dominators.getNode(cast<Instruction>(store)->getParent())->getLevel();
  });
  for (User *user : variable.users()) {
    auto *load = dyn_cast<LoadInst>(user);
    if (load && !load->getType()->isPtrOrPtrVectorTy() &&
        none_of(stores, [&](User *store) { return dominators.dominates(cast<Instruction>(store), load); }))
      loads.push_back(load);
  }
}

/// Wraps those loads, so that a finding can name them. All are found first, since LLVM numbers a block anew
/// for the first question of order after each insertion.
void markReads(Function &function) {
  DominatorTree dominators(function);
  SmallVector<LoadInst *> loads;
  for (AllocaInst *variable : ir::collect<AllocaInst>(function))
    findEarlyReads(*variable, dominators, loads);
  for (LoadInst *load : loads) {
    auto *read = new FreezeInst(load, "", std::next(load->getIterator()));
    read->copyMetadata(*load, {LLVMContext::MD_dbg});
    read->setMetadata(variableTag, cast<AllocaInst>(load->getPointerOperand())->getMetadata(variableTag));
    load->replaceUsesWithIf(read, [&](Use &use) { return use.getUser() != read; });
  }
}

/// CUB and Thrust compute with variables that some threads leave unset, such as the first warp's prefix in a
/// scan, and then discard the results. Those go through the user's operator too.
bool isMeantToBeUnset(const AllocaInst &variable) {
  const auto *declared = cast_or_null<DILocalVariable>(variable.getMetadata(variableTag)->getOperand(1));
  return declared && isOfCubOrThrust((declared->getDirectory() + "/" + declared->getFilename()).str());
}

void markUnwritten(AllocaInst &variable, Instruction *birth) {
  Type *type = variable.getAllocatedType();
  uint64_t bytes = *variable.getAllocationSize(variable.getDataLayout());
  IRBuilder<> builder(birth);
  bool isScalar = type->isSingleValueType() && !variable.isArrayAllocation();
  if (isMeantToBeUnset(variable)) {
    if (isScalar)
      builder.CreateAlignedStore(Constant::getNullValue(type), &variable, variable.getAlign());
    else
      builder.CreateMemSet(&variable, builder.getInt8(0), bytes, variable.getAlign());
    return;
  }
  auto *contents = new GlobalVariable(*variable.getModule(), ArrayType::get(builder.getInt8Ty(), bytes),
                                      false, GlobalValue::ExternalLinkage, nullptr);
  contents->setMetadata(variableTag, variable.getMetadata(variableTag));
  if (isScalar)
    builder.CreateAlignedStore(builder.CreateLoad(type, contents), &variable, variable.getAlign());
  else
    builder.CreateMemCpy(&variable, variable.getAlign(), contents, variable.getAlign(), bytes);
}

void markVariables(Function &function) {
  for (AllocaInst *variable : ir::collect<AllocaInst>(function)) {
    bool hasLifetime = false;
    for (User *user : to_vector(variable->users()))
      if (auto *mark = dyn_cast<LifetimeIntrinsic>(user)) {
        if (mark->getIntrinsicID() == Intrinsic::lifetime_start) {
          markUnwritten(*variable, mark);
          hasLifetime = true;
        }
        mark->eraseFromParent();
      }
    if (!hasLifetime)
      markUnwritten(*variable, variable->getNextNode());
  }
}

void promoteScalars(Function &function) {
  DominatorTree dominators(function);
  while (true) {
    SmallVector<AllocaInst *> variables = ir::collect<AllocaInst>(function);
    erase_if(variables, [](const AllocaInst *variable) { return !isAllocaPromotable(variable); });
    if (variables.empty())
      return;
    PromoteMemToReg(variables, dominators);
  }
}

bool holdsArray(const Type *type) {
  return type->isArrayTy() || (type->isStructTy() && any_of(type->subtypes(), holdsArray));
}

/// The variables with an access at a constant offset that is not inside them.
SmallPtrSet<AllocaInst *, 8> findOverrun(Function &function) {
  const DataLayout &layout = function.getDataLayout();
  SmallPtrSet<AllocaInst *, 8> overrun;
  auto check = [&](Value *pointer, uint64_t bytes) {
    APInt offset(64, 0);
    auto *variable = dyn_cast<AllocaInst>(pointer->stripAndAccumulateConstantOffsets(layout, offset, true));
    if (variable && SaturatingAdd(offset.getZExtValue(), bytes) > *variable->getAllocationSize(layout))
      overrun.insert(variable);
  };
  for (Instruction &instruction : instructions(function)) {
    if (Value *pointer = getLoadStorePointerOperand(&instruction))
      check(pointer, layout.getTypeStoreSize(getLoadStoreType(&instruction)));
    if (auto *block = dyn_cast<MemIntrinsic>(&instruction); block && isa<ConstantInt>(block->getLength()))
      for (Value *operand : block->args())
        if (operand->getType()->isPointerTy())
          check(operand, cast<ConstantInt>(block->getLength())->getLimitedValue());
  }
  return overrun;
}

/// SROA deletes an access that it finds to be out of bounds.
void splitAggregates(Function &function, bool sparesArrays) {
  SmallPtrSet<AllocaInst *, 8> overrun = findOverrun(function);
  SmallVector<Instruction *> escapes;
  for (AllocaInst *variable : ir::collect<AllocaInst>(function))
    if (overrun.contains(variable) || (sparesArrays && holdsArray(variable->getAllocatedType())))
      escapes.push_back(new PtrToIntInst(variable, Type::getInt64Ty(function.getContext()), "",
                                         std::next(variable->getIterator())));
  ir::runPasses(*function.getParent(), "function(sroa<preserve-cfg>)");
  for (Instruction *escape : escapes)
    escape->eraseFromParent();
}

} // namespace

void promoteVariables(Function &function) {
  tagVariables(function);
  markReads(function);
  markVariables(function);
  promoteScalars(function);
  excusePadding(function);
  // An index may only become a constant in the first round.
  splitAggregates(function, /*sparesArrays=*/true);
  dropSettledSubscripts(function);
  splitAggregates(function, /*sparesArrays=*/false);
}

const MDNode *unwrittenVariable(const Instruction &read) {
  const Value *pointer =
      isa<LoadInst>(read) ? read.getOperand(0) : cast<MemTransferInst>(read).getRawSource();
  const auto *contents = dyn_cast<GlobalVariable>(getUnderlyingObject(pointer));
  return contents ? contents->getMetadata(variableTag) : nullptr;
}

} // namespace picket::check
