#pragma once
#include "builtins/Expr.h"

namespace picket::builtins {

enum class Rounding { Default, NearestEven, TowardZero, Up, Down };

/// The ends of built-ins' names.
inline constexpr std::pair<llvm::StringLiteral, Rounding> roundingSuffixes[] = {
    {"", Rounding::Default},
    {"_rte", Rounding::NearestEven},
    {"_rtz", Rounding::TowardZero},
    {"_rtp", Rounding::Up},
    {"_rtn", Rounding::Down}};
inline constexpr std::pair<llvm::StringLiteral, unsigned> widthSuffixes[] = {{"", 1},  {"2", 2}, {"3", 3},
                                                                             {"4", 4}, {"8", 8}, {"16", 16}};

Expr convertToFloat(Expr x, unsigned bits, Rounding rounding);

/// The integer of the given type that is nearest to the integer `x`.
Expr saturate(Expr x, unsigned bits, bool isSigned);

} // namespace picket::builtins
