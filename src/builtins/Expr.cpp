#include "builtins/Expr.h"

#include "support/Error.h"

#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace picket::builtins {
namespace {

/// Gives all operands one type, and the signedness of the first that is no literal.
void unify(MutableArrayRef<Expr> operands) {
  const auto *first = find_if(operands, [](const Expr &operand) { return operand.value() != nullptr; });
  ensure(first != operands.end(), "an operation on literals alone");
  Expr model = *first;
  for (const Expr &operand : operands)
    if (operand.value())
      model = model.shapedLike(operand);
  for (Expr &operand : operands)
    operand = model.like(operand);
}

template <class Code>
struct ByType {
  Code real, withSign, withoutSign;
  Code operator()(const Expr &x) const { return x.isFloat() ? real : x.isSigned() ? withSign : withoutSign; }
};

Expr arithmetic(ByType<Instruction::BinaryOps> code, Expr a, Expr b) {
  Expr both[] = {a, b};
  unify(both);
  return both[0].with(both[0].builder().CreateBinOp(code(both[0]), both[0].value(), both[1].value()));
}

Expr bitwise(Instruction::BinaryOps code, Expr a, Expr b) { return arithmetic({code, code, code}, a, b); }

Expr compare(ByType<CmpInst::Predicate> code, Expr a, Expr b) {
  Expr both[] = {a, b};
  unify(both);
  IRBuilderBase &builder = both[0].builder();
  return {builder, builder.CreateCmp(code(both[0]), both[0].value(), both[1].value()), false};
}

Expr extreme(ByType<Intrinsic::ID> code, Expr a, Expr b) {
  return intrinsic(code(a.value() ? a : b), {a, b});
}

Type *floatType(IRBuilderBase &builder, unsigned bits) {
  return bits == 16 ? builder.getHalfTy() : bits == 32 ? builder.getFloatTy() : builder.getDoubleTy();
}

} // namespace

unsigned Expr::lanes() const { return isVector() ? cast<FixedVectorType>(type())->getNumElements() : 1; }

Expr Expr::like(const Expr &other) const {
  if (!other.emitted)
    return with(isFloat() ? ConstantFP::get(type(), other.real)
                          : ConstantInt::get(type(), APInt(bits(), other.whole, other.negative, true)));
  Expr shaped = other.shapedLike(*this);
  ensure(shaped.type() == type(), "a built-in's operands differ in type");
  return with(shaped.emitted);
}

Expr Expr::shapedLike(const Expr &other) const {
  return other.isVector() && !isVector() ? with(emitter->CreateVectorSplat(other.lanes(), emitted)) : *this;
}

Expr Expr::asInteger() const {
  return with(emitter->CreateBitCast(emitted, type()->getWithNewType(emitter->getIntNTy(bits()))));
}

Expr Expr::asFloat() const {
  return with(emitter->CreateBitCast(emitted, type()->getWithNewType(floatType(*emitter, bits()))));
}

Expr Expr::toInteger(unsigned bits) const {
  Type *target = type()->getWithNewType(emitter->getIntNTy(bits));
  if (!isFloat())
    return with(emitter->CreateIntCast(emitted, target, hasSign));
  // Out of range the result is any number, but never poison.
  return with(emitter->CreateFreeze(
      emitter->CreateCast(hasSign ? Instruction::FPToSI : Instruction::FPToUI, emitted, target)));
}

Expr Expr::toFloat(unsigned bits) const {
  Type *target = type()->getWithNewType(floatType(*emitter, bits));
  if (isFloat())
    return {*emitter, emitter->CreateFPCast(emitted, target)};
  return {*emitter,
          emitter->CreateCast(hasSign ? Instruction::SIToFP : Instruction::UIToFP, emitted, target)};
}

Expr Expr::operator[](unsigned lane) const {
  return isVector() ? with(emitter->CreateExtractElement(emitted, lane)) : *this;
}

using Op = Instruction;
Expr operator+(Expr a, Expr b) { return arithmetic({Op::FAdd, Op::Add, Op::Add}, a, b); }
Expr operator-(Expr a, Expr b) { return arithmetic({Op::FSub, Op::Sub, Op::Sub}, a, b); }
Expr operator*(Expr a, Expr b) { return arithmetic({Op::FMul, Op::Mul, Op::Mul}, a, b); }
Expr operator/(Expr a, Expr b) { return arithmetic({Op::FDiv, Op::SDiv, Op::UDiv}, a, b); }
Expr operator&(Expr a, Expr b) { return bitwise(Op::And, a, b); }
Expr operator|(Expr a, Expr b) { return bitwise(Op::Or, a, b); }
Expr operator^(Expr a, Expr b) { return bitwise(Op::Xor, a, b); }
Expr operator<<(Expr a, Expr b) { return bitwise(Op::Shl, a, b); }
Expr operator>>(Expr a, Expr b) { return arithmetic({Op::AShr, Op::AShr, Op::LShr}, a, b); }

using Is = CmpInst;
Expr operator==(Expr a, Expr b) { return compare({Is::FCMP_OEQ, Is::ICMP_EQ, Is::ICMP_EQ}, a, b); }
Expr operator!=(Expr a, Expr b) { return compare({Is::FCMP_UNE, Is::ICMP_NE, Is::ICMP_NE}, a, b); }
Expr operator<(Expr a, Expr b) { return compare({Is::FCMP_OLT, Is::ICMP_SLT, Is::ICMP_ULT}, a, b); }
Expr operator<=(Expr a, Expr b) { return compare({Is::FCMP_OLE, Is::ICMP_SLE, Is::ICMP_ULE}, a, b); }
Expr operator>(Expr a, Expr b) { return compare({Is::FCMP_OGT, Is::ICMP_SGT, Is::ICMP_UGT}, a, b); }
Expr operator>=(Expr a, Expr b) { return compare({Is::FCMP_OGE, Is::ICMP_SGE, Is::ICMP_UGE}, a, b); }

Expr operator-(Expr a) { return a.isFloat() ? a.with(a.builder().CreateFNeg(a.value())) : 0 - a; }
Expr operator~(Expr a) { return a ^ -1; }

Expr select(Expr condition, Expr whenTrue, Expr whenFalse) {
  Expr both[] = {whenTrue, whenFalse};
  unify(both);
  return both[0].with(condition.builder().CreateSelect(
      condition.value(), both[0].shapedLike(condition).value(), both[1].shapedLike(condition).value()));
}

Expr intrinsic(Intrinsic::ID id, SmallVector<Expr, 3> operands) {
  unify(operands);
  const Expr &first = operands.front();
  auto values = to_vector(map_range(operands, std::mem_fn(&Expr::value)));
  // These take a flag that would make their one hard case poison.
  if (id == Intrinsic::abs || id == Intrinsic::ctlz || id == Intrinsic::cttz)
    values.push_back(first.builder().getFalse());
  return first.with(first.builder().CreateIntrinsic(id, {first.type()}, values));
}

Expr generate(unsigned lanes, function_ref<Expr(unsigned)> element) {
  Expr first = element(0);
  if (lanes == 1)
    return first;
  Value *vector = PoisonValue::get(FixedVectorType::get(first.type(), lanes));
  for (unsigned lane = 0; lane < lanes; ++lane)
    vector = first.builder().CreateInsertElement(vector, (lane ? element(lane) : first).value(), lane);
  return first.with(vector);
}

Expr min(Expr a, Expr b) { return extreme({Intrinsic::minnum, Intrinsic::smin, Intrinsic::umin}, a, b); }
Expr max(Expr a, Expr b) { return extreme({Intrinsic::maxnum, Intrinsic::smax, Intrinsic::umax}, a, b); }

Expr abs(Expr x) {
  if (x.isFloat())
    return intrinsic(Intrinsic::fabs, {x});
  return x.isSigned() ? intrinsic(Intrinsic::abs, {x}) : x;
}

Expr mad(Expr a, Expr b, Expr c) { return intrinsic(Intrinsic::fmuladd, {a, b, c}); }
Expr fma(Expr a, Expr b, Expr c) { return intrinsic(Intrinsic::fma, {a, b, c}); }
Expr copySign(Expr magnitude, Expr sign) { return intrinsic(Intrinsic::copysign, {magnitude, sign}); }
Expr floor(Expr x) { return intrinsic(Intrinsic::floor, {x}); }
Expr rint(Expr x) { return intrinsic(Intrinsic::rint, {x}); }
Expr sqrt(Expr x) { return intrinsic(Intrinsic::sqrt, {x}); }
Expr isNan(Expr x) { return compare({Is::FCMP_UNO, {}, {}}, x, x); }
Expr isInfinite(Expr x) { return abs(x) == infinity; }
Expr signBit(Expr x) { return x.asInteger().asSigned() < 0; }

Expr roughly(Expr result, float units) {
  if (auto *operation = dyn_cast<Instruction>(result.value()))
    operation->setMetadata(LLVMContext::MD_fpmath, MDBuilder(operation->getContext()).createFPMath(units));
  return result;
}

Expr polynomial(Expr x, ArrayRef<double> coefficients) {
  Expr sum = x.like(coefficients.back());
  for (double coefficient : reverse(coefficients.drop_back()))
    sum = mad(sum, x, coefficient);
  return sum;
}

FloatFormat::FloatFormat(const Expr &x) {
  const fltSemantics &semantics = x.type()->getScalarType()->getFltSemantics();
  fractionBits = APFloat::semanticsPrecision(semantics) - 1;
  maxExponent = APFloat::semanticsMaxExponent(semantics);
  minExponent = APFloat::semanticsMinExponent(semantics);
}

Expr powerOfTwo(Expr exponent, Expr model) {
  FloatFormat format(model);
  return ((exponent + format.maxExponent).toInteger(model.bits()) << format.fractionBits).asFloat();
}

} // namespace picket::builtins
