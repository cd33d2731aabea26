#pragma once
// Mathematics. Most functions have no body: they keep the C library's names, which the front end maps onto
// Picket's built-in library. Those that CUDA adds are composed from them.

#include "integers.h"

namespace __picket {

/// Enables the overloads that take any numbers.
template <bool AllArithmetic>
struct Promoted {};
template <>
struct Promoted<true> {
  using Type = double;
};

} // namespace __picket

/// Declares `namef` and the overloads of `name`. `result` and `parameters` are macros of the real type.
#define PICKET_MATH(result, name, parameters)                                                                \
  __device__ result(float) name##f parameters(float) __asm__(#name "f");                                     \
  __device__ result(float) name parameters(float) __asm__(#name "f");                                        \
  __device__ result(double) name parameters(double) __asm__(#name);
#define PICKET_REAL(real) real
#define PICKET_INT(real) int
#define PICKET_LONG(real) long
#define PICKET_LONG_LONG(real) long long
#define PICKET_OF_ONE(real) (real)
#define PICKET_OF_TWO(real) (real, real)
#define PICKET_OF_THREE(real) (real, real, real)
#define PICKET_WITH_INT(real) (real, int)
#define PICKET_GIVES_INT(real) (real, int *)
#define PICKET_GIVES_REAL(real) (real, real *)
#define PICKET_OF_TWO_GIVES_INT(real) (real, real, int *)

/// The standard library defines its own `constexpr` overloads for the host alone once it sees ours.
#define PICKET_IN_STD(name)                                                                                  \
  namespace std {                                                                                            \
  using ::name;                                                                                              \
  }
#define PICKET_STANDARD(result, name, parameters)                                                            \
  PICKET_MATH(result, name, parameters) PICKET_IN_STD(name) PICKET_IN_STD(name##f)

// CUDA keeps these in the type of the base, where C++ would widen them.
__device__ float pow(float, int) __asm__("powif");
__device__ double pow(double, int) __asm__("powi");

/// Integers and mixed types count as `double`.
#define PICKET_UNARY(name)                                                                                   \
  PICKET_MATH(PICKET_REAL, name, PICKET_OF_ONE)                                                              \
  template <class Number>                                                                                    \
  PICKET_DEVICE_CODE typename __picket::Promoted<__is_integral(Number)>::Type name(Number x) {               \
    return name(double(x));                                                                                  \
  }                                                                                                          \
  PICKET_IN_STD(name) PICKET_IN_STD(name##f)
#define PICKET_BINARY(name)                                                                                  \
  PICKET_MATH(PICKET_REAL, name, PICKET_OF_TWO)                                                              \
  template <class First, class Second>                                                                       \
  PICKET_DEVICE_CODE typename __picket::Promoted<__is_arithmetic(First) && __is_arithmetic(Second)>::Type    \
  name(First x, Second y) {                                                                                  \
    return name(double(x), double(y));                                                                       \
  }                                                                                                          \
  PICKET_IN_STD(name) PICKET_IN_STD(name##f)

// clang-format off
PICKET_UNARY(acos) PICKET_UNARY(acosh) PICKET_UNARY(asin) PICKET_UNARY(asinh) PICKET_UNARY(atan)
PICKET_UNARY(atanh) PICKET_UNARY(cbrt) PICKET_UNARY(ceil) PICKET_UNARY(cos) PICKET_UNARY(cosh)
PICKET_UNARY(cospi) PICKET_UNARY(erf) PICKET_UNARY(erfc) PICKET_UNARY(exp) PICKET_UNARY(exp10)
PICKET_UNARY(exp2) PICKET_UNARY(expm1) PICKET_UNARY(fabs) PICKET_UNARY(floor) PICKET_UNARY(lgamma)
PICKET_UNARY(log) PICKET_UNARY(log10) PICKET_UNARY(log1p) PICKET_UNARY(log2) PICKET_UNARY(logb)
PICKET_UNARY(nearbyint) PICKET_UNARY(rint) PICKET_UNARY(round) PICKET_UNARY(rsqrt) PICKET_UNARY(sin)
PICKET_UNARY(sinh) PICKET_UNARY(sinpi) PICKET_UNARY(sqrt) PICKET_UNARY(tan) PICKET_UNARY(tanh)
PICKET_UNARY(tgamma) PICKET_UNARY(trunc)
PICKET_BINARY(atan2) PICKET_BINARY(copysign) PICKET_BINARY(fdim) PICKET_BINARY(fmax) PICKET_BINARY(fmin)
PICKET_BINARY(fmod) PICKET_BINARY(hypot) PICKET_BINARY(nextafter) PICKET_BINARY(pow) PICKET_BINARY(remainder)
    // clang-format on
    PICKET_STANDARD(PICKET_REAL, fma, PICKET_OF_THREE) PICKET_STANDARD(PICKET_REAL, ldexp, PICKET_WITH_INT)
        PICKET_STANDARD(PICKET_REAL, scalbn, PICKET_WITH_INT)
            PICKET_STANDARD(PICKET_REAL, frexp, PICKET_GIVES_INT)
                PICKET_STANDARD(PICKET_REAL, modf, PICKET_GIVES_REAL)
                    PICKET_STANDARD(PICKET_REAL, remquo, PICKET_OF_TWO_GIVES_INT)
                        PICKET_STANDARD(PICKET_INT, ilogb, PICKET_OF_ONE)
                            PICKET_STANDARD(PICKET_LONG, lrint, PICKET_OF_ONE)
                                PICKET_STANDARD(PICKET_LONG, lround, PICKET_OF_ONE)
                                    PICKET_STANDARD(PICKET_LONG_LONG, llrint, PICKET_OF_ONE)
                                        PICKET_STANDARD(PICKET_LONG_LONG, llround, PICKET_OF_ONE)

#define PICKET_CLASSIFIER(name)                                                                              \
  static PICKET_DEVICE_CODE bool name(float x) { return __builtin_##name(x); }                               \
  static PICKET_DEVICE_CODE bool name(double x) { return __builtin_##name(x); }                              \
  PICKET_IN_STD(name)
                                            PICKET_CLASSIFIER(isnan) PICKET_CLASSIFIER(isinf)
                                                PICKET_CLASSIFIER(isfinite) PICKET_CLASSIFIER(signbit)

                                                    static PICKET_DEVICE_CODE float abs(float x) {
  return fabs(x);
}
static PICKET_DEVICE_CODE double abs(double x) { return fabs(x); }
PICKET_IN_STD(abs)

static PICKET_DEVICE_CODE float nanf(const char *) { return __builtin_nanf(""); }
static PICKET_DEVICE_CODE double nan(const char *) { return __builtin_nan(""); }

#define PICKET_MIN_MAX(result, first, second, suffix)                                                        \
  static PICKET_ANY_CODE result min(first a, second b) { return __builtin_fmin##suffix(a, b); }              \
  static PICKET_ANY_CODE result max(first a, second b) { return __builtin_fmax##suffix(a, b); }
PICKET_MIN_MAX(float, float, float, f)
PICKET_MIN_MAX(double, double, double, )
PICKET_MIN_MAX(double, float, double, )
PICKET_MIN_MAX(double, double, float, )

namespace __picket {

/// Solves `error(x)` = 0 by Halley's method, where `error` is erf(x) less a constant.
template <class Error>
PICKET_DEVICE_CODE double invertErf(double x, Error error) {
  for (int step = 0; step < 3; ++step)
    x -= 1 / (1.1283791670955126 * ::exp(-x * x) / error(x) + x);
  return x;
}

/// The x with erf(x) = `inside` and erfc(|x|) = `outside`. Each is precise only while it is the smaller.
PICKET_DEVICE_CODE double inverseErf(double inside, double outside) {
  if (::fabs(inside) < 0.5)
    return invertErf(0.886226925452758 * inside, [=](double x) PICKET_LAMBDA { return ::erf(x) - inside; });
  if (outside == 0)
    return ::copysign(__builtin_inf(), inside);
  // The first guess is formula 26.2.22 of Abramowitz and Stegun.
  double t = ::sqrt(-2 * ::log(outside / 2));
  double guess = 0.7071067811865476 * (t - (2.30753 + 0.27061 * t) / (1 + t * (0.99229 + 0.04481 * t)));
  return ::copysign(invertErf(guess, [=](double x) PICKET_LAMBDA { return outside - ::erfc(x); }), inside);
}

} // namespace __picket

/// CUDA's own functions, for one type. `suffix` is `f` or nothing.
#define PICKET_COMPOSED(real, suffix)                                                                        \
  static PICKET_DEVICE_CODE void sincos##suffix(real x, real *sine, real *cosine) {                          \
    *sine = sin(x), *cosine = cos(x);                                                                        \
  }                                                                                                          \
  static PICKET_DEVICE_CODE void sincospi##suffix(real x, real *sine, real *cosine) {                        \
    *sine = sinpi(x), *cosine = cospi(x);                                                                    \
  }                                                                                                          \
  static PICKET_DEVICE_CODE real rcbrt##suffix(real x) { return 1 / cbrt(x); }                               \
  static PICKET_DEVICE_CODE real rhypot##suffix(real x, real y) { return 1 / hypot(x, y); }                  \
  static PICKET_DEVICE_CODE real norm3d##suffix(real x, real y, real z) { return hypot(hypot(x, y), z); }    \
  static PICKET_DEVICE_CODE real norm4d##suffix(real x, real y, real z, real w) {                            \
    return hypot(hypot(x, y), hypot(z, w));                                                                  \
  }                                                                                                          \
  static PICKET_DEVICE_CODE real rnorm3d##suffix(real x, real y, real z) { return rhypot(hypot(x, y), z); }  \
  static PICKET_DEVICE_CODE real rnorm4d##suffix(real x, real y, real z, real w) {                           \
    return 1 / norm4d(x, y, z, w);                                                                           \
  }                                                                                                          \
  static PICKET_DEVICE_CODE real normcdf##suffix(real x) { return erfc(-0.7071067811865476 * x) / 2; }       \
  static PICKET_DEVICE_CODE real erfinv##suffix(real x) { return __picket::inverseErf(x, 1.0 - fabs(x)); }   \
  static PICKET_DEVICE_CODE real erfcinv##suffix(real x) {                                                   \
    return __picket::inverseErf(1.0 - x, x < 1 ? x : 2.0 - x);                                               \
  }                                                                                                          \
  static PICKET_DEVICE_CODE real normcdfinv##suffix(real x) { return -1.4142135623730951 * erfcinv(2.0 * x); }
PICKET_COMPOSED(double, )
PICKET_COMPOSED(float, )
PICKET_COMPOSED(float, f)

static PICKET_DEVICE_CODE float fdividef(float x, float y) { return x / y; }

#undef PICKET_COMPOSED
#undef PICKET_MIN_MAX
#undef PICKET_CLASSIFIER
#undef PICKET_BINARY
#undef PICKET_UNARY
#undef PICKET_STANDARD
#undef PICKET_MATH
