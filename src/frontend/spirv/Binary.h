#pragma once
#include <llvm/ADT/SmallVector.h>
#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.hpp11>

#include <string>
#include <vector>

namespace picket::frontend::spirv {

struct Instruction {
  spv::Op opcode;
  llvm::SmallVector<uint32_t, 6> operands;

  /// The literal string that starts at an operand.
  std::string text(size_t first) const;
  void appendText(std::string_view text);
};

/// A SPIR-V module as a list of instructions.
struct Binary {
  uint32_t version = 0;
  uint32_t generator = 0;
  uint32_t idBound = 0;
  std::vector<Instruction> instructions;

  /// Takes either byte order. Throws InvalidInput.
  static Binary parse(std::string_view bytes);

  /// Throws InvalidInput unless each instruction has the operands that it should.
  void checkGrammar() const;

  /// Throws InvalidInput with SPIRV-Tools' message.
  void validate() const;

  std::vector<uint32_t> words() const;

  uint32_t newId() { return idBound++; }
};

} // namespace picket::frontend::spirv
