#include "Files.h"

#include "Command.h"

#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <filesystem>

using namespace llvm;

namespace picket::tool {

std::string readFile(const std::string &path) {
  auto buffer = MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!buffer)
    wrongCall("cannot read '" + path + "': " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

void writeFile(const std::string &path, std::initializer_list<std::string_view> parts) {
  auto write = [&](raw_ostream &stream) {
    for (std::string_view part : parts)
      stream << part;
    return llvm::Error::success();
  };
  if (llvm::Error error = writeToOutput(path, write))
    wrongCall("cannot write " + toString(std::move(error)));
}

std::string installed(const std::string &relativePath) {
  std::string path =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / relativePath;
  if (!std::filesystem::exists(path))
    throw picket::Error(ErrorKind::InvalidInput, "the installation lacks '" + path + "'");
  return path;
}

} // namespace picket::tool
