// Comparisons, selections and shuffles of a vector's elements.
#include "builtins/Table.h"

#include <cmath>

using namespace llvm;

namespace picket::builtins {
namespace {

template <class Test>
void addTest(Table &table, StringRef name, StringRef operands, Test test) {
  table.add(name, operands, [holds = Table::spread(test)](const Call &call) {
    // True is 1 in a scalar and -1 in a vector.
    return holds(call).asSigned(call.result->isVectorTy()).toInteger(call.resultBits());
  });
}

Expr foldSignBits(Expr x, Expr (*combine)(Expr, Expr)) {
  Expr folded = x[0];
  for (unsigned lane = 1; lane < x.lanes(); ++lane)
    folded = combine(folded, x[lane]);
  return signBit(folded).toInteger(32);
}

Expr pick(Expr x, Expr index) {
  return x.with(x.builder().CreateExtractElement(x.value(), (index & (x.lanes() - 1)).value()));
}

} // namespace

void addRelationalFunctions(Table &table) {
  addTest(table, "isequal", "ff", [](Expr a, Expr b) { return a == b; });
  addTest(table, "isnotequal", "ff", [](Expr a, Expr b) { return a != b; });
  addTest(table, "isgreater", "ff", [](Expr a, Expr b) { return a > b; });
  addTest(table, "isgreaterequal", "ff", [](Expr a, Expr b) { return a >= b; });
  addTest(table, "isless", "ff", [](Expr a, Expr b) { return a < b; });
  addTest(table, "islessequal", "ff", [](Expr a, Expr b) { return a <= b; });
  addTest(table, "islessgreater", "ff", [](Expr a, Expr b) { return (a < b) | (a > b); });
  addTest(table, "isordered", "ff", [](Expr a, Expr b) { return ~(isNan(a) | isNan(b)); });
  addTest(table, "isunordered", "ff", [](Expr a, Expr b) { return isNan(a) | isNan(b); });
  addTest(table, "isfinite", "f", [](Expr x) { return abs(x) < infinity; });
  addTest(table, "isinf", "f", isInfinite);
  addTest(table, "isnan", "f", isNan);
  addTest(table, "signbit", "f", signBit);
  addTest(table, "isnormal", "f", [](Expr x) {
    return (abs(x) < infinity) & (abs(x) >= std::ldexp(1.0, FloatFormat(x).minExponent));
  });

  table.add("any", "i", [](Expr x) { return foldSignBits(x, operator|); });
  table.add("all", "i", [](Expr x) { return foldSignBits(x, operator&); });
  table.add("select", "nni",
            [](Expr a, Expr b, Expr c) { return select(c.isVector() ? signBit(c) : c != 0, b, a); });
  table.add("bitselect", "nnn", [](Expr a, Expr b, Expr c) {
    Expr mixed = (a.asInteger() & ~c.asInteger()) | (b.asInteger() & c.asInteger());
    return a.isFloat() ? mixed.asFloat() : mixed;
  });
  table.add("shuffle", "ni", [](Expr x, Expr mask) {
    return generate(mask.lanes(), [&](unsigned i) { return pick(x, mask[i]); });
  });
  table.add("shuffle2", "nni", [](Expr x, Expr y, Expr mask) {
    return generate(mask.lanes(), [&](unsigned i) {
      return select((mask[i] & x.lanes()) == 0, pick(x, mask[i]), pick(y, mask[i]));
    });
  });
}

} // namespace picket::builtins
