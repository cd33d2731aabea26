#pragma once
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

namespace picket::check {

/// Names and paths may be in any encoding.
inline llvm::json::Value jsonText(const std::string &bytes) {
  return llvm::json::isUTF8(bytes) ? bytes : llvm::json::fixUTF8(bytes);
}

inline std::string printJson(llvm::json::Value value, bool indented) {
  return llvm::formatv(indented ? "{0:2}\n" : "{0}\n", std::move(value));
}

} // namespace picket::check
