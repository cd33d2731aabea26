// Follows each parameter forward through the unoptimized module: through variables, calls and returns, in any
// order of execution. A wrong answer costs only time, since code is specialized for the value that a launch
// has.

#include "devices/cpu/compile/StrideParameters.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace picket::cpu {
namespace {

// Each doubles the number of variants that launches can ask for.
constexpr int mostStrideParameters = 4;

using Values = SmallSetVector<const Value *, 16>;

/// Adds what holds the used value, unchanged but for its type.
void addCopies(const Use &use, Values &copies) {
  const User *user = use.getUser();
  if (isa<LoadInst, CastInst, PHINode, SelectInst, FreezeInst>(user)) {
    copies.insert(user);
  } else if (const auto *store = dyn_cast<StoreInst>(user)) {
    const Value *variable = store->getPointerOperand()->stripPointerCasts();
    if (isa<AllocaInst>(variable))
      copies.insert(variable);
  } else if (const auto *call = dyn_cast<CallInst>(user)) {
    const Function *callee = call->getCalledFunction();
    if (callee && !callee->isDeclaration() && use.getOperandNo() < callee->arg_size())
      copies.insert(callee->getArg(use.getOperandNo()));
  } else if (const auto *leave = dyn_cast<ReturnInst>(user)) {
    copies.insert_range(leave->getFunction()->users());
  }
}

bool multipliesAnIndex(const Argument &parameter) {
  Values copies;
  Values products;
  copies.insert(&parameter);
  for (size_t next = 0; next < copies.size(); ++next)
    for (const Use &use : copies[next]->uses()) {
      addCopies(use, copies);
      if (isa<MulOperator>(use.getUser()))
        products.insert(use.getUser());
    }
  for (size_t next = 0; next < products.size(); ++next)
    for (const Use &use : products[next]->uses()) {
      if (isa<GetElementPtrInst>(use.getUser()))
        return true;
      addCopies(use, products);
      if (isa<BinaryOperator>(use.getUser()))
        products.insert(use.getUser());
    }
  return false;
}

} // namespace

uint64_t findStrideParameters(const Function &kernel) {
  uint64_t found = 0;
  for (const Argument &parameter : kernel.args())
    if (parameter.getArgNo() < 64 && popcount(found) < mostStrideParameters &&
        parameter.getType()->isIntegerTy() && parameter.getType()->getIntegerBitWidth() <= 64 &&
        multipliesAnIndex(parameter))
      found |= uint64_t{1} << parameter.getArgNo();
  return found;
}

} // namespace picket::cpu
