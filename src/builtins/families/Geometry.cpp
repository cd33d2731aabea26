#include "builtins/families/Mathematics.h"

#include <cmath>

using namespace llvm;

namespace picket::builtins {
namespace {

Expr dot(Expr a, Expr b) {
  Expr sum = a[0] * b[0];
  for (unsigned lane = 1; lane < a.lanes(); ++lane)
    sum = mad(a[lane], b[lane], sum);
  return sum;
}

Expr cross(Expr a, Expr b) {
  return generate(a.lanes(), [&](unsigned lane) {
    unsigned next = (lane + 1) % 3, last = (lane + 2) % 3;
    return lane == 3 ? a[0].like(0) : mad(a[next], b[last], -(a[last] * b[next]));
  });
}

/// A power of two by which `p` can be scaled so that the sum of its squares neither overflows nor underflows.
struct Rescaling {
  Expr factor, inverse;

  explicit Rescaling(Expr p) {
    FloatFormat format(p);
    double up = std::ldexp(1.0, format.maxExponent * 3 / 4);
    Expr squares = dot(p, p), one = squares.like(1);
    Expr tiny = squares < std::ldexp(1.0, format.minExponent + format.fractionBits),
         huge = squares == infinity;
    factor = select(tiny, up, select(huge, 1 / up, one));
    inverse = select(tiny, 1 / up, select(huge, up, one));
  }
};

Expr length(Expr p) {
  if (!p.isVector())
    return abs(p);
  Rescaling rescaling(p);
  Expr scaled = p * rescaling.factor;
  return roughly(sqrt(dot(scaled, scaled))) * rescaling.inverse;
}

Expr towardUnitLength(Expr p) {
  Expr squares = dot(p, p);
  return select(squares == 0, p, p * deviceMath("rsqrt", squares));
}

Expr normalize(Expr p) {
  Expr infinite = isInfinite(p), anyInfinite = infinite[0];
  for (unsigned lane = 1; lane < p.lanes(); ++lane)
    anyInfinite = anyInfinite | infinite[lane];
  // Beside an infinite element, the finite ones count as zeros.
  Expr factor = select(anyInfinite, 0, Rescaling(p).factor);
  return towardUnitLength(select(infinite, copySign(1, p), p * factor));
}

Expr fastLength(Expr p) { return roughly(sqrt(dot(p, p))); }

} // namespace

void addGeometry(Table &table) {
  table.add("dot", "ff", widenHalves(Table::spread(dot)));
  table.add("cross", "ff", widenHalves(Table::spread(cross)));
  table.add("length", "f", widenHalves(Table::spread(length)));
  table.add("distance", "ff", widenHalves(Table::spread([](Expr a, Expr b) { return length(a - b); })));
  table.add("normalize", "f", widenHalves(Table::spread(normalize)));
  table.add("fast_length", "f", fastLength);
  table.add("fast_distance", "ff", [](Expr a, Expr b) { return fastLength(a - b); });
  table.add("fast_normalize", "f", widenHalves(Table::spread([](Expr p) { return towardUnitLength(p); })));
}

} // namespace picket::builtins
