// NVVM's arithmetic intrinsics. Keeping a denormal where `ftz` would flush it is only more exact.

#include "frontend/llvm/Nvvm.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace picket::frontend {
namespace {

/// A name such as "f2ui.rz.ftz", in parts.
struct Spelling {
  SmallVector<StringRef> parts;

  explicit Spelling(StringRef name) : parts(to_vector(split(name, '.'))) {}
  StringRef stem() const { return parts.front(); }
  bool has(StringRef part) const { return is_contained(parts, part); }
  StringRef rounding() const { return has("rz") ? "_rtz" : has("rm") ? "_rtn" : has("rp") ? "_rtp" : "_rte"; }
};

Value *convert(ImportedCall &call, const Spelling &name) {
  static const StringMap<StringRef> types{{"i", "int"},     {"ui", "uint"}, {"ll", "long"},
                                          {"ull", "ulong"}, {"f", "float"}, {"d", "double"}};
  auto [from, to] = name.stem().split('2');
  if (name.stem() == "d2i" && (name.has("hi") || name.has("lo")))
    return call.asResult(
        call.CreateLShr(call.CreateBitCast(call.number(0), call.getInt64Ty()), name.has("hi") ? 32 : 0));
  if (!types.contains(from) || !types.contains(to))
    return nullptr;
  return call.builtin("convert_" + types.lookup(to) + (call.type()->isIntegerTy() ? "_sat" : "") +
                          name.rounding(),
                      call.number(0), !from.starts_with("u"));
}

/// To the 16-bit formats. Of a pair, the first operand becomes the second element.
Value *narrow(ImportedCall &call, const Spelling &name) {
  if (name.parts.size() != 2 || !name.has("rn"))
    return nullptr;
  if (name.stem() == "f2f16" || name.stem() == "f2bf16")
    return call.CreateFPTrunc(call.number(0), call.type());
  if (name.stem() != "ff2f16x2" && name.stem() != "ff2bf16x2")
    return nullptr;
  Value *pair = PoisonValue::get(call.type());
  for (unsigned index : {0, 1})
    pair = call.CreateInsertElement(
        pair, call.CreateFPTrunc(call.number(1 - index), call.type()->getScalarType()), index);
  return pair;
}

/// Each nibble of the selector picks a byte of two words, or with its top bit that byte's sign.
Value *permuteBytes(ImportedCall &call) {
  Type *wide = call.getInt64Ty();
  Value *bytes = call.CreateOr(call.CreateZExt(call.word(0), wide),
                               call.CreateShl(call.CreateZExt(call.word(1), wide), 32));
  Value *result = call.getInt32(0);
  for (uint64_t index = 0; index < 4; ++index) {
    Value *nibble = call.CreateZExt(call.CreateLShr(call.word(2), 4 * index), wide);
    Value *byte = call.CreateTrunc(call.CreateLShr(bytes, call.CreateShl(call.CreateAnd(nibble, 7), 3)),
                                   call.getInt8Ty());
    byte = call.CreateSelect(call.CreateIsNull(call.CreateAnd(nibble, 8)), byte, call.CreateAShr(byte, 7));
    result = call.CreateOr(result, call.CreateShl(call.CreateZExt(byte, call.getInt32Ty()), 8 * index));
  }
  return result;
}

Value *integerArithmetic(ImportedCall &call, const Spelling &name, ArrayRef<Value *> operands) {
  bool isSigned = !name.parts.back().starts_with("u");
  if (name.stem() == "mulhi")
    return call.builtin("mul_hi", operands, isSigned);
  if (name.stem() == "sad")
    return call.CreateAdd(call.builtin("abs_diff", operands.take_front(2), isSigned), operands[2]);
  if (name.stem() == "mul24") {
    auto low = [&](Value *x) {
      return call.CreateIntCast(call.CreateTrunc(x, call.getIntNTy(24)), x->getType(), isSigned);
    };
    return call.CreateMul(low(operands[0]), low(operands[1]));
  }
  return name.parts.size() == 1 && name.stem() == "prmt" ? permuteBytes(call) : nullptr;
}

Value *realArithmetic(ImportedCall &call, const Spelling &name, ArrayRef<Value *> operands) {
  static const StringMap<StringRef> builtins{
      {"sqrt", "sqrt"},  {"rsqrt", "rsqrt"}, {"sin", "sin"},     {"cos", "cos"},   {"ex2", "exp2"},
      {"lg2", "log2"},   {"fabs", "fabs"},   {"floor", "floor"}, {"ceil", "ceil"}, {"trunc", "trunc"},
      {"round", "rint"}, {"fmin", "fmin"},   {"fmax", "fmax"},   {"fma", "fma"}};
  auto isHarmless = [](StringRef part) {
    return is_contained({"rn", "approx", "full", "ftz", "f", "d", "f16", "f16x2", "v2f16", "f32", "f64"},
                        part);
  };
  if (!all_of(drop_begin(name.parts), isHarmless))
    return nullptr;
  StringRef stem = name.stem();
  Constant *one = ConstantFP::get(call.type(), 1);
  if (stem == "add")
    return call.CreateFAdd(operands[0], operands[1]);
  if (stem == "mul")
    return call.CreateFMul(operands[0], operands[1]);
  if (stem == "div" || stem == "rcp")
    return call.CreateFDiv(stem == "div" ? operands[0] : one, operands.back());
  if (stem == "saturate")
    return call.CreateMinNum(call.CreateMaxNum(operands[0], ConstantFP::getZero(call.type())), one);
  if (!builtins.contains(stem))
    return nullptr;
  bool isNative = name.has("approx") && call.type()->isFloatTy();
  return call.builtin((isNative ? "native_" : "") + builtins.lookup(stem), operands);
}

} // namespace

void lowerLibdevice(Module &module) {
  // The forms for 64 bits end in "ll".
  static const StringMap<StringRef> unary{
      {"popc", "popcount"},      {"clz", "clz"},          {"brev", "bit_reverse"}, {"isnanf", "isnan"},
      {"isnand", "isnan"},       {"isinff", "isinf"},     {"isinfd", "isinf"},     {"finitef", "isfinite"},
      {"isfinited", "isfinite"}, {"signbitf", "signbit"}, {"signbitd", "signbit"}};
  for (const auto &entry : unary)
    lowerCalls(module, "__nv_" + entry.first().str(), [&](ImportedCall &call, StringRef) {
      Value *operand = call.number(0);
      return call.asResult(
          call.builtin(entry.second, operand, false,
                       operand->getType()->isIntegerTy() ? operand->getType() : call.getInt32Ty()));
    });
}

Value *lowerArithmeticIntrinsic(ImportedCall &call, StringRef text) {
  Spelling name(text);
  SmallVector<Value *> operands(call.call.args());
  if (text == "lohi.i2d")
    return call.CreateBitCast(call.builtin("upsample", {operands[1], operands[0]}, false, call.getInt64Ty()),
                              call.type());
  if (Value *narrowed = narrow(call, name))
    return narrowed;
  if (Value *converted = convert(call, name))
    return converted;
  if (call.type()->isIntegerTy())
    return integerArithmetic(call, name, operands);
  return call.type()->isFPOrFPVectorTy() ? realArithmetic(call, name, operands) : nullptr;
}

} // namespace picket::frontend
