#include "builtins/Table.h"
#include "builtins/families/Conversions.h"

using namespace llvm;

namespace picket::builtins {
namespace {

Expr doubled(Expr x) { return x.toInteger(2 * x.bits()); }

Expr highProduct(Expr a, Expr b) { return ((doubled(a) * doubled(b)) >> a.bits()).toInteger(a.bits()); }

/// A count of bits, which is a scalar `uint`, in the type of `x`.
Expr bitCount(Expr count, Expr x) { return x.like(count.toInteger(x.bits())); }

/// `count` ones from bit `offset` on. Either may be the whole width, by which one cannot shift.
Expr fieldMask(Expr offset, Expr count) {
  Expr ones = count.like(-1).asUnsigned() >> ((0 - count) & (count.bits() - 1));
  return select(count == 0, 0, ones << (offset & (count.bits() - 1)));
}

Expr extractField(Expr base, Expr offset, Expr count) {
  offset = bitCount(offset, base);
  count = bitCount(count, base);
  unsigned wrap = base.bits() - 1;
  return select(count == 0, 0, (base << ((0 - offset - count) & wrap)) >> ((0 - count) & wrap));
}

void addBitFunctions(Table &table) {
  table.addIntrinsic("clz", "i", Intrinsic::ctlz);
  table.addIntrinsic("ctz", "i", Intrinsic::cttz);
  table.addIntrinsic("popcount", "i", Intrinsic::ctpop);
  table.addIntrinsic("bit_reverse", "i", Intrinsic::bitreverse);
  table.add("rotate", "ii", [](Expr x, Expr by) { return intrinsic(Intrinsic::fshl, {x, x, by}); });
  table.add("upsample", "ii",
            [](Expr high, Expr low) { return (doubled(high) << high.bits()) | doubled(low.asUnsigned()); });
  table.add("bitfield_extract_signed", "iii",
            [](Expr base, Expr offset, Expr count) { return extractField(base.asSigned(), offset, count); });
  table.add("bitfield_extract_unsigned", "iii", [](Expr base, Expr offset, Expr count) {
    return extractField(base.asUnsigned(), offset, count);
  });
  table.add("bitfield_insert", "iiii", [](const Call &call) {
    Expr base = call[0], offset = bitCount(call[2], base), mask = fieldMask(offset, bitCount(call[3], base));
    return (base & ~mask) | ((call[1] << (offset & (base.bits() - 1))) & mask);
  });
}

} // namespace

void addIntegerFunctions(Table &table) {
  table.add("abs", "i", abs);
  table.add("abs_diff", "ii", [](Expr a, Expr b) { return max(a, b) - min(a, b); });
  table.add("min", "ii", min);
  table.add("max", "ii", max);
  table.add("clamp", "nnn", [](Expr x, Expr low, Expr high) { return min(max(x, low), high); });
  table.add("add_sat", "ii", [](Expr a, Expr b) {
    return intrinsic(a.isSigned() ? Intrinsic::sadd_sat : Intrinsic::uadd_sat, {a, b});
  });
  table.add("sub_sat", "ii", [](Expr a, Expr b) {
    return intrinsic(a.isSigned() ? Intrinsic::ssub_sat : Intrinsic::usub_sat, {a, b});
  });
  table.add("hadd", "ii", [](Expr a, Expr b) { return (a & b) + ((a ^ b) >> 1); });
  table.add("rhadd", "ii", [](Expr a, Expr b) { return (a | b) - ((a ^ b) >> 1); });
  table.add("mul_hi", "ii", highProduct);
  table.add("mad_hi", "iii", [](Expr a, Expr b, Expr c) { return highProduct(a, b) + c; });
  table.add("mad_sat", "iii", [](Expr a, Expr b, Expr c) {
    return saturate(doubled(a) * doubled(b) + doubled(c), a.bits(), a.isSigned());
  });
  table.add("mul24", "ii", [](Expr a, Expr b) { return a * b; });
  table.add("mad24", "iii", [](Expr a, Expr b, Expr c) { return a * b + c; });
  addBitFunctions(table);
}

} // namespace picket::builtins
