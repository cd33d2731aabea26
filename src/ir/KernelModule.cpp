#include "ir/KernelModule.h"

#include "ir/Operations.h"
#include "ir/OwnedModule.h"
#include "ir/Verifier.h"
#include "support/Error.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace picket::ir {
namespace {

constexpr StringLiteral versionFlag = "picket.ir.version";

void resetAbstractFunctions(Module &module) {
  for (Function &function : module)
    if (isAbstract(function))
      resetAbstractAttributes(function);
}

std::string compacted(StringRef name) {
  name.consume_front("void ");
  std::string text = name.str();
  std::erase(text, ' ');
  return text;
}

} // namespace

KernelModule::KernelModule(Module &module) {
  module.setModuleFlag(Module::Error, versionFlag, formatVersion);
  resetAbstractFunctions(module);
  Contents made;
  for (Function &function : module)
    if (isKernel(function))
      made.kernels.push_back(readSignature(function));
  ensureValid(module, "the front end");
  raw_string_ostream stream(made.bitcode);
  WriteBitcodeToFile(module, stream);
  contents = std::make_shared<const Contents>(std::move(made));
}

KernelModule KernelModule::fromBitcode(std::string_view bitcode) {
  OwnedModule module = parseBitcode(bitcode);
  const auto *version = mdconst::dyn_extract_or_null<ConstantInt>(module->getModuleFlag(versionFlag));
  if (!version)
    throw Error(ErrorKind::InvalidInput, "the bitcode is not Picket's kernel IR: it has no version");
  if (!version->equalsInt(formatVersion))
    throw Error(ErrorKind::InvalidInput,
                formatv("the kernel IR has version {0}, but this Picket reads version {1}",
                        version->getLimitedValue(), formatVersion));
  verify(*module);
  // Writing the module again would give other bytes, and they are the key to its cached machine code.
  KernelModule read(*module);
  read.contents = std::make_shared<const Contents>(Contents{std::string(bitcode), read.kernels()});
  return read;
}

const Signature *KernelModule::findKernel(std::string_view name) const {
  auto found = std::ranges::find(kernels(), name, &Signature::name);
  return found == kernels().end() ? nullptr : &*found;
}

std::vector<const Signature *> KernelModule::kernelsKnownAs(std::string_view name) const {
  if (const Signature *exact = findKernel(name))
    return {exact};
  std::vector<const Signature *> found;
  // A plain function goes before a template of its name.
  for (const char *next : {name.ends_with(')') ? "" : "(", "<"})
    if (found.empty() && !name.empty())
      for (const Signature &kernel : kernels())
        if (compacted(kernel.sourceName).starts_with(compacted(name) + next))
          found.push_back(&kernel);
  return found;
}

OwnedModule KernelModule::load() const {
  OwnedModule module = parseBitcode(bitcode());
  resetAbstractFunctions(*module);
  return module;
}

} // namespace picket::ir
