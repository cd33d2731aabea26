#include "frontend/spirv/Translator.h"

#include "support/Error.h"
#include "support/Settings.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

#include <fstream>

using namespace llvm;

namespace picket::frontend::spirv {
namespace {

std::string contentsOf(const std::string &path) {
  auto buffer = MemoryBuffer::getFile(path);
  return buffer ? (*buffer)->getBuffer().str() : "";
}

} // namespace

ir::OwnedModule runTranslator(Binary binary) {
  std::string name = settings::text("PICKET_SPIRV_TRANSLATOR").value_or("llvm-spirv-15");
  ErrorOr<std::string> program = sys::findProgramByName(name);
  if (!program || !sys::fs::can_execute(*program))
    throw Error(ErrorKind::InvalidInput, formatv("SPIR-V input needs the program '{0}': install it, or set "
                                                 "PICKET_SPIRV_TRANSLATOR to an llvm-spirv",
                                                 name));

  SmallString<128> folder;
  if (std::error_code error = sys::fs::createUniqueDirectory("picket-spirv", folder))
    throw Error(ErrorKind::OutOfResources, "cannot make a temporary folder for SPIR-V: " + error.message());
  scope_exit removeFolder([&] { std::ignore = sys::fs::remove_directories(folder); });
  std::string input = (folder + "/in.spv").str(), output = (folder + "/out.bc").str(),
              log = (folder + "/log").str();

  // The newest that Debian's translator takes. For kernels, later ones add only what it knows as extensions.
  constexpr uint32_t version14 = 0x10400;
  binary.version = std::min(binary.version, version14);
  std::vector<uint32_t> words = binary.words();
  if (!std::ofstream(input).write(reinterpret_cast<const char *>(words.data()), 4 * words.size()).flush())
    throw Error(ErrorKind::OutOfResources, "cannot write '" + input + "'");
  sys::ExecuteAndWait(*program, {*program, "-r", "--spirv-target-env=SPV-IR", input, "-o", output},
                      std::nullopt, {StringRef(), StringRef(log), StringRef(log)});

  // The exit status is lost if the host ignores or reaps children, but there is output only on success.
  std::string bitcode = contentsOf(output);
  if (bitcode.empty())
    throw Error(ErrorKind::InvalidInput, formatv("'{0}' cannot translate the SPIR-V module: {1}", name,
                                                 StringRef(contentsOf(log)).split("\nPLEASE").first.trim()));
  return ir::parseBitcode(bitcode);
}

} // namespace picket::frontend::spirv
