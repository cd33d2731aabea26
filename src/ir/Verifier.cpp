#include "ir/Verifier.h"

#include "ir/Operations.h"
#include "support/Error.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace picket::ir {
namespace {

bool isNumber(const Type *type, unsigned leastBits) {
  unsigned bits = type->getScalarSizeInBits();
  return type->isHalfTy() || type->isFloatTy() || type->isDoubleTy() ||
         (type->isIntegerTy() && isPowerOf2_32(bits) && bits >= leastBits && bits <= 64);
}

class CallVerifier {
public:
  explicit CallVerifier(const CallInst &call)
      : call(call), i32(Type::getInt32Ty(call.getContext())), i64(Type::getInt64Ty(call.getContext())),
        nothing(Type::getVoidTy(call.getContext())) {}

  void run() const {
    if (isa<QueryCall>(call)) {
      expectType(i64, {i32, i32});
      expectConstant(0, "query", Query::SubGroupCount);
      expectConstant(1, "dimension", 2);
    } else if (isa<BarrierCall>(call)) {
      expectType(nothing, {i32, i32, i32, i32});
      expectConstant(BarrierCall::WhoOperand, "who", Who::MaskedLanes);
    } else if (isa<FenceCall>(call)) {
      expectType(nothing, {i32, i32, i32});
    } else if (const auto *atomic = dyn_cast<AtomicCall>(&call)) {
      verifyAtomic(*atomic);
    } else if (const auto *collective = dyn_cast<CollectiveCall>(&call)) {
      verifyCollective(*collective);
    } else if (isa<AsyncCopyCall>(call)) {
      expectType(i64, {anyPointer, anyPointer, i64, i64, i64, i64, i64});
      expect(expectConstant(AsyncCopyCall::ElementBytes, "element_bytes", 65536) > 0,
             "its elements are empty");
    } else if (isa<WaitCopyCall>(call)) {
      expectType(nothing, {i64});
    } else if (isa<MathCall>(call)) {
      auto scalar = [](const Value *value) { return isNumber(value->getType(), 8); };
      expect(scalar(&call) && all_of(call.args(), scalar), "it must take and return scalars");
    } else if (isa<SpaceOfCall>(call)) {
      expectType(i32, {anyPointer});
    } else if (isa<PrintCall>(call)) {
      expectType(nothing, {anyPointer, i32});
      expectConstant(1, "bytes", 1 << 20);
    } else {
      expect(isa<TrapCall>(call), "kernel IR has no such operation");
      expectType(nothing, {});
    }
  }

private:
  void verifyAtomic(const AtomicCall &atomic) const {
    using enum AtomicOp;
    Type *type = call.getType();
    expect(isNumber(type, 16), "its result must be a number of 16 to 64 bits");
    expectType(type, {i32, i32, i32, i32, anyPointer, type, type});
    expectConstant(AtomicCall::OpOperand, "op", DecrementWrap);
    expect(type->isIntegerTy() ||
               is_contained({Load, Store, Exchange, CompareExchange, Add, Sub, Min, Max}, atomic.op()),
           "this operation needs an integer");
  }

  void verifyCollective(const CollectiveCall &collective) const {
    using enum CollectiveOp;
    Type *type = call.getType();
    expect(isNumber(type, 8), "its result must be a number of 8 to 64 bits");
    expectType(type, {i32, i32, i32, type, i32, i32});
    expectConstant(CollectiveCall::OpOperand, "op", ExclusiveScan);
    expectConstant(CollectiveCall::WhoOperand, "who", Who::MaskedLanes);
    expectConstant(CollectiveCall::CombineOperand, "combine", Combine::Xor);
    CollectiveOp op = collective.op();
    expect(type == i32 || !is_contained({Any, All, Ballot}, op), "a vote must have the type i32");
    expect(!isWorkGroup(collective.who()) || !is_contained({Shuffle, Ballot, Match}, op),
           "only a sub-group can shuffle, ballot or match");
    bool combines = is_contained({Reduce, InclusiveScan, ExclusiveScan}, op);
    expect(!combines || collective.combine() != Combine::None, "a reduction or scan needs an operator");
    expect(type->isIntegerTy() || (op != Match && (!combines || collective.combine() <= Combine::Max)),
           "this operation needs an integer");
  }

  void expectType(const Type *result, ArrayRef<const Type *> operands) const {
    expect(call.getType() == result, "its result has the wrong type");
    expect(call.arg_size() == operands.size(), "it must have " + Twine(operands.size()) + " operands");
    for (auto [index, wanted] : enumerate(operands)) {
      const Type *type = call.getArgOperand(index)->getType();
      expect(wanted == anyPointer ? type->isPointerTy() : type == wanted,
             "operand " + Twine(index + 1) + " has the wrong type");
    }
  }

  template <class Number>
  uint64_t expectConstant(unsigned index, StringRef name, Number last) const {
    const auto *constant = dyn_cast<ConstantInt>(call.getArgOperand(index));
    auto most = static_cast<unsigned>(last);
    expect(constant && constant->getZExtValue() <= most,
           "'" + name + "' must be a constant of at most " + Twine(most));
    return constant->getZExtValue();
  }

  void expect(bool holds, const Twine &fault) const {
    if (holds)
      return;
    std::string place;
    if (const DILocation *location = call.getDebugLoc())
      place = formatv("{0}:{1}: ", location->getFilename(), location->getLine());
    throw Error(ErrorKind::InvalidInput,
                formatv("{0}wrong call of '{1}' in '{2}': {3}", place, call.getCalledFunction()->getName(),
                        call.getFunction()->getName(), fault.str()));
  }

  static constexpr const Type *anyPointer = nullptr;
  const CallInst &call;
  const Type *i32;
  const Type *i64;
  const Type *nothing;
};

} // namespace

void verify(const Module &module) {
  std::string faults;
  raw_string_ostream stream(faults);
  if (verifyModule(module, &stream))
    throw Error(ErrorKind::InvalidInput, "the module is not valid LLVM IR: " + faults);
  for (const Function &function : module) {
    if (!function.getName().starts_with("picket."))
      continue;
    if (!function.isDeclaration())
      throw Error(ErrorKind::InvalidInput,
                  formatv("'{0}' is an abstract operation, and cannot have a body", function.getName()));
    for (const User *user : function.users()) {
      const auto *call = dyn_cast<CallInst>(user);
      if (!call || call->getCalledFunction() != &function)
        throw Error(
            ErrorKind::InvalidInput,
            formatv("'{0}' can only be called, with the type it is declared with", function.getName()));
      CallVerifier(*call).run();
    }
  }
}

} // namespace picket::ir
