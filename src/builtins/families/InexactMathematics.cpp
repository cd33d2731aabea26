// The functions that each device defines as `picket.math`, and those that follow from them.
#include "builtins/families/Mathematics.h"
#include "ir/Operations.h"

#include <numbers>

using namespace llvm;
using std::numbers::pi;

namespace picket::builtins {
namespace {

template <class Formula>
void addFormula(Table &table, const Twine &name, StringRef operands, Formula formula) {
  table.add(name, operands, widenHalves(Table::spread(formula)));
}

/// The distance from `x` to the nearest even number, with its sign. It is exact.
Expr offEven(Expr x) { return mad(rint(x * 0.5), -2, x); }

Expr sinPi(Expr x) {
  Expr turn = offEven(x), folded = select(abs(turn) > 0.5, copySign(1, turn) - turn, turn);
  return select(folded == 0, copySign(0, x), deviceMath("sin", folded * pi));
}

Expr cosPi(Expr x) { return deviceMath("sin", (0.5 - abs(offEven(x))) * pi); }

Expr tanPi(Expr x) {
  Expr turn = x - rint(x), steep = abs(turn) > 0.25;
  Expr tangent = deviceMath("tan", select(steep, 0.5 - abs(turn), abs(turn)) * pi);
  return copySign(select(steep, 1 / tangent, tangent), select(turn == 0, select(isOdd(x), -x, x), turn));
}

Expr powerOfPositive(Expr x, Expr y) {
  Expr undefined =
      (x < 0) | isNan(x) | isNan(y) | ((y == 0) & ((x == 0) | isInfinite(x))) | ((x == 1) & isInfinite(y));
  return select(undefined, notANumber, deviceMath("pow", {abs(x), y}));
}

/// For a small constant exponent, multiplications are faster, and within the 16 units that a power may be
/// off.
Expr power(Expr x, Expr exponent) {
  for (int factors = 1; factors <= 8; ++factors)
    if (exponent.value() == exponent.like(factors).value()) {
      Expr product = x;
      while (--factors)
        product = product * x;
      return product;
    }
  if (exponent.isFloat())
    return deviceMath("pow", {x, exponent});
  // Only a `double` holds every `int`.
  return deviceMath("pow", {x.toFloat(64), exponent.asSigned().toFloat(64)}).toFloat(x.bits());
}

Expr wholeRoot(Expr x, Expr n) {
  Expr size = abs(x).toFloat(64), degree = n.asSigned().toFloat(64), exponent = 1 / degree;
  Expr root = deviceMath("pow", {size, exponent});
  if (x.bits() == 64) {
    // Makes up for the rounding of the exponent, which a large logarithm magnifies.
    Expr lost = fma(-exponent, degree, 1) * exponent * deviceMath("log", size);
    root = select(isNan(lost) | isInfinite(lost) | isInfinite(root), root, mad(root, lost, root));
  }
  root = root.toFloat(x.bits());
  Expr odd = (n & 1) != 0;
  return select((n == 0) | ((x < 0) & ~odd), notANumber, select(odd, copySign(root, x), root));
}

Expr nearestRemainder(Expr x, Expr y) {
  // What is left after an even number of divisors tells which way a tie goes.
  Expr divisor = abs(y), rest = deviceMath("fmod", {abs(x), divisor * 2});
  Expr once = rest - divisor;
  rest = select(rest > divisor - rest, select(once >= divisor - once, once - divisor, once), rest);
  return select(signBit(x), -rest, rest);
}

Expr remainderAndQuotient(Expr x, Expr y, Expr quotient) {
  Expr divisor = abs(y), rest = nearestRemainder(abs(x), divisor);
  // Seven bits of the quotient are asked for.
  Expr times = rint(deviceMath("fmod", {abs(x), divisor * 128}) / divisor - rest / divisor);
  Expr low = select(isNan(times), 0, times).toInteger(32) & 127;
  storeTo(quotient, select(signBit(x) ^ signBit(y), -low, low));
  return select(signBit(x), -rest, rest);
}

Expr logGammaAndSign(Expr x, Expr sign) {
  Expr negative = (x < 0) & isOdd(floor(x)), pole = (x <= 0) & (floor(x) == x);
  storeTo(sign, select(pole, 0, negative.asSigned().toInteger(32) | 1));
  return deviceMath("lgamma", x);
}

void addDeviceFunction(Table &table, StringRef name, StringRef operands) {
  table.add(name, operands,
            widenHalves([name](const Call &call) { return deviceMath(name, call.operands); }));
}

Expr fastest(StringRef name, ArrayRef<Expr> operands) {
  return deviceMath(operands.front().bits() == 32 ? ("native_" + name).str() : name, operands);
}

/// The functions that have `native_` and `half_` forms.
void addApproximations(Table &table) {
  for (StringRef name : {"sin", "cos", "tan", "exp", "exp2", "exp10", "log", "log2", "log10", "rsqrt"}) {
    table.add("native_" + name, "f",
              widenHalves([name](const Call &call) { return fastest(name, call[0]); }));
    addFormula(table, "half_" + name, "f", [name](Expr x) { return deviceMath(name, x); });
    // The other native forms keep the bounds of -cl-fast-relaxed-math.
    bool relaxes = name != "tan" && name != "log10" && name != "rsqrt";
    table.add(name, "f", widenHalves([=](const Call &call) {
                bool relaxed = relaxes && call.liberties.approxFunc() && call.resultBits() == 32;
                return relaxed ? fastest(name, call[0]) : deviceMath(name, call[0]);
              }));
  }
  for (auto [prefix, error] : {std::pair{StringRef("native_"), nativeError}, {"half_", 8192}}) {
    table.add(prefix + "divide", "ff", [error](Expr x, Expr y) { return roughly(x / y, error); });
    table.add(prefix + "recip", "f", [error](Expr x) { return roughly(1 / x, error); });
    table.add(prefix + "sqrt", "f", [error](Expr x) { return roughly(sqrt(x), error); });
  }
  addFormula(table, "native_powr", "ff",
             [](Expr x, Expr y) { return fastest("exp2", y * fastest("log2", x)); });
  addFormula(table, "half_powr", "ff", powerOfPositive);
}

} // namespace

Expr deviceMath(StringRef name, ArrayRef<Expr> operands) {
  const Expr &first = operands.front();
  Type *element = first.type()->getScalarType();
  return generate(first.lanes(), [&](unsigned lane) {
    auto scalars = to_vector(map_range(operands, [&](const Expr &operand) { return operand[lane].value(); }));
    return first.with(ir::callAbstract(
        first.builder(), ir::MathCall::name + "." + name + ir::overloadSuffix(element), element, scalars));
  });
}

Table::Emitter widenHalves(Table::Emitter emit) {
  return [emit = std::move(emit)](const Call &call) {
    if (call[0].bits() != 16)
      return emit(call);
    Call wide = call;
    for (Expr &operand : wide.operands)
      if (operand.isFloat())
        operand = operand.toFloat(32);
    return emit(wide).toFloat(16);
  };
}

void addInexactMathematics(Table &table) {
  for (StringRef name : {"acos", "acosh", "asin", "asinh", "atan", "atanh", "cbrt", "cosh", "erf", "erfc",
                         "expm1", "lgamma", "log1p", "sinh", "tanh", "tgamma"})
    addDeviceFunction(table, name, "f");
  for (StringRef name : {"atan2", "fmod", "hypot"})
    addDeviceFunction(table, name, "ff");
  addApproximations(table);

  for (StringRef name : {"acos", "asin", "atan"})
    addFormula(table, name + "pi", "f", [name](Expr x) { return deviceMath(name, x) / pi; });
  addFormula(table, "atan2pi", "ff", [](Expr y, Expr x) { return deviceMath("atan2", {y, x}) / pi; });
  addFormula(table, "sinpi", "f", sinPi);
  addFormula(table, "cospi", "f", cosPi);
  addFormula(table, "tanpi", "f", tanPi);
  addFormula(table, "powr", "ff", powerOfPositive);
  addFormula(table, "pown", "fi", power);
  addFormula(table, "pow", "ff", power);
  addFormula(table, "rootn", "fi", wholeRoot);
  addFormula(table, "remainder", "ff", nearestRemainder);
  addFormula(table, "remquo", "ffp", remainderAndQuotient);
  addFormula(table, "lgamma_r", "fp", logGammaAndSign);
  table.add("sincos", "fp", [](Expr x, Expr cosine) {
    Expr angle = x.toFloat(std::max(x.bits(), 32U));
    storeTo(cosine, deviceMath("cos", angle).toFloat(x.bits()));
    return deviceMath("sin", angle).toFloat(x.bits());
  });
}

} // namespace picket::builtins
