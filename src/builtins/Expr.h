#pragma once
// Arithmetic that emits IR, so that a built-in reads like its formula and is written once for every type and
// vector width.

#include <llvm/IR/IRBuilder.h>

#include <concepts>

namespace picket::builtins {

/// A scalar or vector value, or a literal that takes the type of the operands that it meets. A scalar that
/// meets a vector is repeated. Comparisons give masks of `i1`, which `&`, `|`, `^` and `~` combine.
class Expr {
public:
  Expr() = default;
  Expr(llvm::IRBuilderBase &builder, llvm::Value *value, bool isSigned = true)
      : emitter(&builder), emitted(value), hasSign(isSigned) {}
  Expr(double literal) : real(literal) {}
  Expr(std::integral auto literal) : real(literal), whole(literal), negative(literal < 0) {}

  llvm::IRBuilderBase &builder() const { return *emitter; }
  llvm::Value *value() const { return emitted; }
  llvm::Type *type() const { return emitted->getType(); }
  bool isSigned() const { return hasSign; }
  bool isFloat() const { return type()->isFPOrFPVectorTy(); }
  bool isVector() const { return type()->isVectorTy(); }
  unsigned bits() const { return type()->getScalarSizeInBits(); }
  unsigned lanes() const;

  /// Another value with this one's builder and signedness.
  Expr with(llvm::Value *other) const { return {*emitter, other, hasSign}; }
  /// A literal or scalar as a value of this one's type.
  Expr like(const Expr &other) const;
  /// This value, repeated if it is a scalar and `other` is not.
  Expr shapedLike(const Expr &other) const;

  Expr asSigned(bool isSigned = true) const { return {*emitter, emitted, isSigned}; }
  Expr asUnsigned() const { return asSigned(false); }
  Expr asInteger() const;
  Expr asFloat() const;
  /// Converts as C does, to elements of so many bits.
  Expr toInteger(unsigned bits) const;
  Expr toFloat(unsigned bits) const;

  Expr operator[](unsigned lane) const;

private:
  llvm::IRBuilderBase *emitter = nullptr;
  llvm::Value *emitted = nullptr;
  bool hasSign = true;
  double real = 0;
  uint64_t whole = 0;
  bool negative = false;
};

Expr operator+(Expr a, Expr b);
Expr operator-(Expr a, Expr b);
Expr operator*(Expr a, Expr b);
Expr operator/(Expr a, Expr b);
Expr operator&(Expr a, Expr b);
Expr operator|(Expr a, Expr b);
Expr operator^(Expr a, Expr b);
Expr operator<<(Expr a, Expr b);
Expr operator>>(Expr a, Expr b);
Expr operator==(Expr a, Expr b);
Expr operator!=(Expr a, Expr b);
Expr operator<(Expr a, Expr b);
Expr operator<=(Expr a, Expr b);
Expr operator>(Expr a, Expr b);
Expr operator>=(Expr a, Expr b);
Expr operator-(Expr a);
Expr operator~(Expr a);

Expr select(Expr condition, Expr whenTrue, Expr whenFalse);

/// Calls an intrinsic whose operands and result have one type.
Expr intrinsic(llvm::Intrinsic::ID id, llvm::SmallVector<Expr, 3> operands);

/// A vector of what `element` gives for each lane, or with one lane that scalar.
Expr generate(unsigned lanes, llvm::function_ref<Expr(unsigned)> element);

Expr min(Expr a, Expr b);
Expr max(Expr a, Expr b);
Expr abs(Expr x);
/// `a * b + c`, rounded once or twice, whichever is faster.
Expr mad(Expr a, Expr b, Expr c);
Expr fma(Expr a, Expr b, Expr c);
Expr copySign(Expr magnitude, Expr sign);
Expr floor(Expr x);
Expr rint(Expr x);
Expr sqrt(Expr x);
Expr isNan(Expr x);
Expr isInfinite(Expr x);
Expr signBit(Expr x);

/// Lets a device get this quotient or square root wrong by so many units in the last place.
Expr roughly(Expr result, float units = 2);

/// `coefficients[0] + coefficients[1] * x + ...`
Expr polynomial(Expr x, llvm::ArrayRef<double> coefficients);

/// The layout of a floating-point type.
struct FloatFormat {
  int fractionBits;
  int maxExponent; ///< Also the bias.
  int minExponent;

  explicit FloatFormat(const Expr &x);
};

/// 2 to the power `exponent`, which must be that of a normal number, with the type of `model`.
Expr powerOfTwo(Expr exponent, Expr model);

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

} // namespace picket::builtins
