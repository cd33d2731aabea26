#include "builtins/Table.h"

using namespace llvm;

namespace picket::builtins {
namespace {

bool isOfKind(char kind, const Type *type) {
  const Type *element = type->getScalarType();
  bool real = element->isHalfTy() || element->isFloatTy() || element->isDoubleTy();
  switch (kind) {
  case 'f': return real;
  case 'i': return element->isIntegerTy();
  case 'n': return real || element->isIntegerTy();
  default: return type->isPointerTy();
  }
}

bool fits(StringRef kinds, ArrayRef<Expr> operands) {
  for (const Expr &operand : operands) {
    kinds.consume_front("?");
    if (kinds.empty() || !isOfKind(kinds.front(), operand.type()))
      return false;
    kinds = kinds.drop_front();
  }
  return kinds.empty() || kinds.front() == '?';
}

} // namespace

void Table::add(const Twine &name, StringRef operands, Emitter emit) {
  overloads[name.str()].push_back({operands, std::move(emit)});
}

void Table::addIntrinsic(StringRef name, StringRef operands, Intrinsic::ID id) {
  add(name, operands, [id](const Call &call) {
    IRBuilderBase::FastMathFlagGuard guard(call.builder);
    call.builder.setFastMathFlags(call.liberties);
    call.builder.setDefaultFPMathTag(call.allowedError);
    return intrinsic(id, {call.operands.begin(), call.operands.end()});
  });
}

const Table::Emitter *Table::find(StringRef name, ArrayRef<Expr> operands) const {
  auto named = overloads.find(name);
  if (named != overloads.end())
    for (const Overload &overload : named->second)
      if (fits(overload.operands, operands))
        return &overload.emit;
  return nullptr;
}

} // namespace picket::builtins
