#include "frontend/spirv/Binary.h"

#include "support/Error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/ADT/bit.h>
#include <spirv-tools/libspirv.hpp>

#include <cstring>

using namespace llvm;

namespace picket::frontend::spirv {
namespace {

constexpr size_t headerWords = 5;

[[noreturn]] void reject(StringRef cause) {
  throw Error(ErrorKind::InvalidInput, "the SPIR-V module is not valid: " + cause.rtrim().str());
}

/// Runs a function of SPIRV-Tools, and throws its diagnostic.
void runTool(function_ref<spv_result_t(spv_const_context, spv_diagnostic *)> tool) {
  spvtools::Context context(SPV_ENV_UNIVERSAL_1_6);
  spv_diagnostic diagnostic = nullptr;
  spv_result_t result = tool(context.CContext(), &diagnostic);
  std::string message = diagnostic ? diagnostic->error : "";
  spvDiagnosticDestroy(diagnostic);
  if (result != SPV_SUCCESS)
    reject(message);
}

} // namespace

std::string Instruction::text(size_t first) const {
  StringRef bytes(reinterpret_cast<const char *>(operands.data() + first), 4 * (operands.size() - first));
  return bytes.split('\0').first.str();
}

void Instruction::appendText(std::string_view text) {
  size_t first = operands.size();
  operands.resize(first + text.size() / 4 + 1);
  std::memcpy(&operands[first], text.data(), text.size());
}

Binary Binary::parse(std::string_view bytes) {
  if (StringRef(bytes).ltrim().starts_with(";") || StringRef(bytes).ltrim().starts_with("Op"))
    reject("it is assembly text, which spirv-as turns into a binary");
  if (bytes.size() % 4 || bytes.size() < 4 * headerWords)
    reject("its " + std::to_string(bytes.size()) + " bytes are not a header and whole words");
  std::vector<uint32_t> words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  if (byteswap(words.front()) == spv::MagicNumber)
    std::ranges::transform(words, words.begin(), byteswap<uint32_t>);
  if (words.front() != spv::MagicNumber)
    reject("it does not start with the magic number");

  Binary binary{.version = words[1], .generator = words[2], .idBound = words[3]};
  for (ArrayRef<uint32_t> rest = ArrayRef(words).drop_front(headerWords); !rest.empty();) {
    size_t length = rest.front() >> spv::WordCountShift;
    if (length == 0 || length > rest.size())
      reject("it is cut short or damaged at byte " + std::to_string(4 * (words.size() - rest.size())));
    binary.instructions.push_back({static_cast<spv::Op>(rest.front() & spv::OpCodeMask),
                                   SmallVector<uint32_t, 6>(rest.slice(1, length - 1))});
    rest = rest.drop_front(length);
  }
  return binary;
}

void Binary::checkGrammar() const {
  std::vector<uint32_t> code = words();
  runTool([&](spv_const_context context, spv_diagnostic *diagnostic) {
    return spvBinaryParse(context, nullptr, code.data(), code.size(), nullptr, nullptr, diagnostic);
  });
}

void Binary::validate() const {
  std::vector<uint32_t> code = words();
  runTool([&](spv_const_context context, spv_diagnostic *diagnostic) {
    return spvValidateBinary(context, code.data(), code.size(), diagnostic);
  });
}

std::vector<uint32_t> Binary::words() const {
  std::vector<uint32_t> code{spv::MagicNumber, version, generator, idBound, 0};
  for (const Instruction &instruction : instructions) {
    code.push_back((instruction.operands.size() + 1) << spv::WordCountShift |
                   to_underlying(instruction.opcode));
    append_range(code, instruction.operands);
  }
  return code;
}

} // namespace picket::frontend::spirv
