#pragma once
#include "devices/Listing.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace picket::cpu {

/// Collects what the compiler has to say about a kernel's lines, each thing once.
class Remarks {
public:
  void add(const llvm::DebugLoc &location, const llvm::Twine &text) {
    Remark remark{.text = text.str()};
    if (location) {
      remark.file = location->getFilename();
      remark.line = location.getLine();
      remark.column = location.getCol();
    }
    if (seen.emplace(remark.file, remark.line, remark.column, remark.text).second)
      all.push_back(std::move(remark));
  }

  std::vector<Remark> all;

private:
  std::set<std::tuple<std::string, unsigned, unsigned, std::string>> seen;
};

} // namespace picket::cpu
