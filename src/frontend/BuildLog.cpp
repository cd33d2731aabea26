#include "frontend/BuildLog.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>
#include <llvm/Support/SourceMgr.h>

using namespace llvm;

namespace picket::frontend {

std::string errorAt(const Instruction &where, const Twine &message) {
  const DILocation *location = where.getDebugLoc();
  if (!location || location->getLine() == 0)
    return formatv("error: in '{0}': {1}\n", demangle(where.getFunction()->getName()), message.str());
  SourceMgr sources;
  unsigned file = sources.AddNewSourceBuffer(
      MemoryBuffer::getMemBufferCopy(location->getSource().value_or(""), location->getFilename()), {});
  SMLoc position = sources.FindLocForLineAndColumn(file, location->getLine(), location->getColumn());
  if (!position.isValid() || !location->getSource())
    return formatv("{0}:{1}:{2}: error: {3}\n", location->getFilename(), location->getLine(),
                   location->getColumn(), message.str());
  std::string text;
  raw_string_ostream stream(text);
  sources.PrintMessage(stream, position, SourceMgr::DK_Error, message, {}, {}, false);
  return text;
}

} // namespace picket::frontend
