#pragma once
#pragma GCC system_header
// Complex numbers as pairs.

#include "cuda_runtime.h"

#include <math.h>

typedef float2 cuFloatComplex;
typedef double2 cuDoubleComplex;
typedef cuFloatComplex cuComplex;

#define PICKET_COMPLEX(type, real, suffix)                                                                   \
  static PICKET_ANY_CODE type make_##type(real x, real y) { return make_##real##2(x, y); }                   \
  static PICKET_ANY_CODE real cuCreal##suffix(type a) { return a.x; }                                        \
  static PICKET_ANY_CODE real cuCimag##suffix(type a) { return a.y; }                                        \
  static PICKET_ANY_CODE real cuCabs##suffix(type a) { return hypot##suffix(a.x, a.y); }                     \
  static PICKET_ANY_CODE type cuConj##suffix(type a) { return make_##type(a.x, -a.y); }                      \
  static PICKET_ANY_CODE type cuCadd##suffix(type a, type b) { return make_##type(a.x + b.x, a.y + b.y); }   \
  static PICKET_ANY_CODE type cuCsub##suffix(type a, type b) { return make_##type(a.x - b.x, a.y - b.y); }   \
  static PICKET_ANY_CODE type cuCmul##suffix(type a, type b) {                                               \
    return make_##type(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                                        \
  }                                                                                                          \
  static PICKET_ANY_CODE type cuCfma##suffix(type a, type b, type c) {                                       \
    return cuCadd##suffix(cuCmul##suffix(a, b), c);                                                          \
  }                                                                                                          \
  /* Turning the divisor into a direction first keeps its square from overflowing. */                        \
  static PICKET_ANY_CODE type cuCdiv##suffix(type a, type b) {                                               \
    real length = cuCabs##suffix(b);                                                                         \
    type turned = cuCmul##suffix(a, make_##type(b.x / length, -b.y / length));                               \
    return make_##type(turned.x / length, turned.y / length);                                                \
  }
PICKET_COMPLEX(cuFloatComplex, float, f)
PICKET_COMPLEX(cuDoubleComplex, double, )
#undef PICKET_COMPLEX

static PICKET_ANY_CODE cuComplex make_cuComplex(float x, float y) { return make_cuFloatComplex(x, y); }
static PICKET_ANY_CODE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) {
  return make_cuDoubleComplex(a.x, a.y);
}
static PICKET_ANY_CODE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a) {
  return make_cuFloatComplex(a.x, a.y);
}
