// The functions that kernels spend their time in are inline code, as short as OpenCL's error bounds allow.
// SLEEF does the others, and the C library the rare arguments that are beyond SLEEF.
#include "builtins/HostMath.h"

#include "builtins/math/Elementary.h"
#include "builtins/math/Exponentials.h"
#include "support/Error.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>

#include <dlfcn.h>

using namespace llvm;

namespace picket::builtins {
namespace {

/// The results that SLEEF gives too early or too roughly.
enum class Distrust { Nothing, Infinity, Tiny };

struct Routine {
  StringLiteral name;
  StringLiteral accuracy; ///< SLEEF's bound, in tenths of a unit in the last place.
  Distrust distrust = Distrust::Nothing;
};

constexpr Routine routines[] = {
    {"acos", "u10"},
    {"acosh", "u10", Distrust::Infinity},
    {"asin", "u10"},
    {"asinh", "u10", Distrust::Infinity},
    {"atan", "u35"},
    {"atan2", "u35"},
    {"atanh", "u10"},
    {"cbrt", "u10"},
    {"cos", "u35"},
    {"cosh", "u10", Distrust::Infinity},
    {"erf", "u10"},
    {"erfc", "u15"},
    {"expm1", "u10"},
    {"hypot", "u35"},
    {"lgamma", "u10"},
    {"log1p", "u10", Distrust::Infinity},
    {"pow", "u10", Distrust::Infinity},
    {"sin", "u35"},
    {"tan", "u35"},
    {"sinh", "u10", Distrust::Infinity},
    {"tanh", "u35"},
    {"tgamma", "u10", Distrust::Tiny},
};

/// Applies `function` to runs of `lanes` lanes. The last run is filled up with copies of the last lane.
Expr inRunsOf(unsigned lanes, Operands operands, function_ref<Expr(Operands)> function) {
  const Expr &first = operands.front();
  IRBuilderBase &builder = first.builder();
  SmallVector<Value *> results;
  for (unsigned start = 0; start < first.lanes(); start += lanes) {
    SmallVector<int> picked;
    for (unsigned lane = start; lane < start + lanes; ++lane)
      picked.push_back(std::min(lane, first.lanes() - 1));
    auto run = to_vector(map_range(operands, [&](const Expr &whole) {
      return whole.with(whole.isVector() ? builder.CreateShuffleVector(whole.value(), picked)
                                         : builder.CreateVectorSplat(lanes, whole.value()));
    }));
    results.push_back(function(run).value());
  }
  Expr joined = first.with(results.size() == 1 ? results.front() : concatenateVectors(builder, results));
  if (!first.isVector())
    return joined[0];
  return joined.with(builder.CreateShuffleVector(joined.value(), createSequentialMask(0, first.lanes(), 0)));
}

Expr callLibm(StringRef name, Operands operands) {
  return generate(operands.front().lanes(), [&](unsigned lane) {
    return callPure(name + (operands.front().bits() == 32 ? "f" : ""),
                    to_vector(map_range(operands, [&](const Expr &operand) { return operand[lane]; })));
  });
}

class HostFunctions {
public:
  explicit HostFunctions(StringRef isa)
      : isa(isa), fuses(isa == "avx2" || isa == "avx512f"), registerBits(isa == "avx512f"         ? 512
                                                                         : isa.starts_with("avx") ? 256
                                                                                                  : 128) {}

  Expr define(StringRef name, Operands operands) const {
    const Expr &x = operands.front();
    bool native = name.consume_front("native_");
    if (name == "rsqrt")
      return inverseRoot(x, native);
    if (std::optional<Base> base = Base::after("exp", name))
      return hasAvx512(x) ? exponential512(x, *base) : exponential(x, *base);
    if (std::optional<Base> base = Base::after("log", name))
      return hasAvx512(x) ? logarithm512(x, *base) : logarithm(x, *base);
    if (native)
      return name == "tan" ? sineOrCosine(x, false) / sineOrCosine(x, true) : sineOrCosine(x, name == "cos");
    auto library = [&] { return name == "fmod" ? callLibm(name, operands) : callSleef(name, operands); };
    Expr inlined = fuses ? emitElementary(name, operands, library) : Expr();
    return inlined.value() ? inlined : library();
  }

private:
  bool hasAvx512(const Expr &x) const { return registerBits == 512 && x.bits() == 32 && x.lanes() >= 16; }

  /// An instruction on 16 `float`s. Its intrinsic also takes a mask and what masked lanes get, and most a
  /// rounding.
  static Expr avx512(Intrinsic::ID id, Operands operands, std::optional<unsigned> immediate = std::nullopt) {
    return inRunsOf(16, operands, [&](Operands run) {
      IRBuilderBase &builder = run.front().builder();
      auto arguments = to_vector(map_range(run, std::mem_fn(&Expr::value)));
      if (immediate)
        arguments.push_back(builder.getInt32(*immediate));
      arguments.append({run.front().like(0).value(), builder.getInt16(0xffff)});
      constexpr unsigned currentRounding = 4;
      if (id != Intrinsic::x86_avx512_rsqrt14_ps_512)
        arguments.push_back(builder.getInt32(currentRounding));
      return run.front().with(builder.CreateIntrinsic(id, {}, arguments));
    });
  }

  Expr inverseRoot(Expr x, bool native) const {
    if (!fuses || x.bits() != 32 || x.lanes() < 8)
      return 1 / sqrt(x);
    Expr estimate =
        hasAvx512(x) ? avx512(Intrinsic::x86_avx512_rsqrt14_ps_512, x) : inRunsOf(8, x, [](Operands run) {
          return run[0].with(
              run[0].builder().CreateIntrinsic(Intrinsic::x86_avx_rsqrt_ps_256, {}, run[0].value()));
        });
    Expr error = fma(-(x * estimate), estimate, 1);
    // One step of Newton's method. For zero and infinity the estimate is right, and the error NaN.
    if (hasAvx512(x) || native)
      return fma(estimate * 0.5, select(error < 1, error, 1), estimate);
    // AVX's estimate has only 12 bits, so the step needs a second term. It takes a subnormal number for zero.
    Expr refined = fma(estimate * error, fma(error, 0.375, 0.5), estimate);
    return unlessRare(refined, ~(abs(error) < 1), [&] { return 1 / sqrt(x); });
  }

  static Expr exponential512(Expr x, Base base) {
    SplitPower split(clampExponent(x, base), base);
    return avx512(Intrinsic::x86_avx512_mask_scalef_ps_512, {split.power, split.whole});
  }

  /// The two instructions get all special values right by themselves.
  static Expr logarithm512(Expr x, Base base) {
    constexpr unsigned fromThreeQuarters = 3, nanIfNegative = 8;
    Expr fraction = avx512(Intrinsic::x86_avx512_mask_getmant_ps_512, x, fromThreeQuarters | nanIfNegative);
    Expr exponent = avx512(Intrinsic::x86_avx512_mask_getexp_ps_512, x) -
                    avx512(Intrinsic::x86_avx512_mask_getexp_ps_512, fraction);
    return logarithmOfParts(fraction, exponent, base);
  }

  /// Scalars go through a vector routine too, so that a result does not depend on whether its operand is
  /// uniform.
  Expr callSleef(StringRef name, Operands operands) const {
    const Routine *routine = find_if(routines, [&](const Routine &each) { return each.name == name; });
    if (routine == std::end(routines))
      return {};
    const Expr &x = operands.front();
    bool single = x.bits() == 32;
    unsigned bits = std::clamp(std::bit_ceil(x.lanes() * x.bits()), 128U, registerBits),
             lanes = bits / x.bits();
    StringRef variant = bits == registerBits ? isa : bits == 256 ? "avx2" : fuses ? "avx2128" : "sse4";
    std::string symbol =
        formatv("Sleef_{0}{1}{2}_{3}{4}", name, single ? "f" : "d", lanes, routine->accuracy, variant);
    Expr result = inRunsOf(lanes, operands, [&](Operands run) { return callPure(symbol, run); });
    if (routine->distrust == Distrust::Nothing)
      return result;
    Expr doubtful = routine->distrust == Distrust::Infinity ? isInfinite(result)
                                                            : abs(result) < (single ? 1e-30 : 1e-290);
    return unlessRare(result, doubtful, [&] { return callLibm(name, operands); });
  }

  StringRef isa;
  bool fuses;
  unsigned registerBits;
};

void *lookUp(const char *library, const std::string &name) {
  void *handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
  if (!handle)
    throw Error(ErrorKind::DeviceFailed, std::string("cannot load a library for mathematics: ") + dlerror());
  return dlsym(handle, name.c_str());
}

/// A `bfloat` is returned in the low bits of a vector register. GCC's library has these only from version 13.
template <class Real>
float truncateToBfloat(Real value) {
  APFloat number(value);
  bool inexact = false;
  number.convert(APFloat::BFloat(), APFloat::rmNearestTiesToEven, &inexact);
  return std::bit_cast<float>(static_cast<uint32_t>(number.bitcastToAPInt().getZExtValue()));
}

} // namespace

void linkHostMath(Module &module, std::string_view isa) {
  HostFunctions functions(isa);
  defineMathFunctions(module,
                      [&](StringRef name, Operands operands) { return functions.define(name, operands); });
}

void *hostMathSymbol(std::string_view name) {
  if (name == "__truncsfbf2")
    return reinterpret_cast<void *>(truncateToBfloat<float>);
  if (name == "__truncdfbf2")
    return reinterpret_cast<void *>(truncateToBfloat<double>);
  const char *library = name.starts_with("Sleef_") ? "libsleef.so.3"
                        : name.starts_with("__")   ? "libgcc_s.so.1"
                                                   : "libm.so.6";
  return lookUp(library, std::string(name));
}

} // namespace picket::builtins
