#pragma once
#include "devices/check/KernelMap.h"

#include <llvm/IR/DebugInfoMetadata.h>

#include <map>

namespace picket::check {

/// Fills a map's sites and places from debug information.
class Sites {
public:
  explicit Sites(KernelMap &map) : map(map) {}

  /// Throws BuildFailed if there are too many.
  SiteId add(Site site);
  SiteId add(Site site, const llvm::Instruction &at);

  const Place *placeOf(const llvm::Instruction &instruction);
  const Place *placeOf(const llvm::DILocation *location);
  const Place *placeOf(const llvm::DIVariable *variable);

private:
  const Place *intern(const void *key, Place place);
  const SourceFile *fileOf(const llvm::DIFile *file);

  KernelMap &map;
  std::map<const void *, const Place *> places;
  std::map<const llvm::DIFile *, const SourceFile *> files;
};

} // namespace picket::check
