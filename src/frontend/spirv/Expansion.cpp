#include "frontend/spirv/Expansion.h"

#include "support/Error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <spirv/unified1/OpenCL.std.h>

#include <map>

using namespace llvm;

namespace picket::frontend::spirv {
namespace {

using enum spv::Op;

constexpr size_t mostCopiedMembers = 100'000;

class Expander {
public:
  explicit Expander(Binary &binary) : binary(binary) {}

  void run() {
    for (const Instruction &instruction : binary.instructions) {
      bool hasResult = false, hasType = false;
      spv::HasResultAndType(instruction.opcode, &hasResult, &hasType);
      if (hasResult)
        definitions[instruction.operands[hasType ? 1 : 0]] = &instruction;
    }
    for (Instruction instruction : binary.instructions) {
      if (instruction.opcode == OpPtrEqual || instruction.opcode == OpPtrNotEqual)
        compareAsIntegers(instruction);
      else if (instruction.opcode == OpPtrDiff)
        subtractAsIntegers(instruction);
      else if (instruction.opcode == OpCopyLogical)
        copyByMembers(instruction);
      else if (is_contained({OpIAddCarry, OpISubBorrow, OpUMulExtended, OpSMulExtended}, instruction.opcode))
        computeHalves(instruction);
      expanded.push_back(std::move(instruction));
    }
    Instruction import{OpExtInstImport, {library}};
    import.appendText("OpenCL.std");
    expanded.insert(std::ranges::find(expanded, OpMemoryModel, &Instruction::opcode), import);
    expanded.insert(std::ranges::find(expanded, OpFunction, &Instruction::opcode),
                    {{OpTypeInt, {address, 64, 0}}, {OpConstant, {address, unit, 1, 0}}});
    binary.instructions = std::move(expanded);
  }

private:
  Binary &binary;
  uint32_t address = binary.newId(), unit = binary.newId(), library = binary.newId();
  std::map<uint32_t, const Instruction *> definitions;
  size_t copiedMembers = 0;
  std::vector<Instruction> expanded;

  uint32_t operandOf(uint32_t id, size_t index) const { return definitions.at(id)->operands[index]; }
  uint32_t typeOf(uint32_t value) const { return operandOf(value, 0); }

  uint32_t emit(spv::Op opcode, uint32_t type, ArrayRef<uint32_t> operands) {
    expanded.push_back({opcode, {type, binary.newId()}});
    append_range(expanded.back().operands, operands);
    return expanded.back().operands[1];
  }

  void compareAsIntegers(Instruction &instruction) {
    instruction.opcode = instruction.opcode == OpPtrEqual ? OpIEqual : OpINotEqual;
    for (uint32_t &operand : drop_begin(instruction.operands, 2))
      operand = emit(OpConvertPtrToU, address, operand);
  }

  void subtractAsIntegers(Instruction &instruction) {
    uint32_t type = instruction.operands[0], to = instruction.operands[2], from = instruction.operands[3];
    auto bytesTo = [&](uint32_t pointer) {
      return emit(OpISub, address,
                  {emit(OpConvertPtrToU, address, pointer), emit(OpConvertPtrToU, address, from)});
    };
    uint32_t stride = bytesTo(emit(OpPtrAccessChain, typeOf(from), {from, unit}));
    uint32_t elements = emit(OpSDiv, address, {bytesTo(to), stride});
    instruction = {operandOf(type, 1) == 64 ? OpBitcast : OpSConvert,
                   {type, instruction.operands[1], elements}};
  }

  void copyByMembers(Instruction &instruction) {
    uint32_t type = instruction.operands[0], source = instruction.operands[2];
    instruction = {OpCopyObject, {type, instruction.operands[1], converted(source, typeOf(source), type)}};
  }

  /// The two types are one, or are both arrays or both structs of matching members.
  uint32_t converted(uint32_t value, uint32_t from, uint32_t to) {
    if (from == to)
      return value;
    const Instruction &type = *definitions.at(to);
    bool isArray = type.opcode == OpTypeArray;
    if (isArray && definitions.at(type.operands[2])->opcode == OpSpecConstantOp)
      throw Error(ErrorKind::InvalidInput,
                  "OpCopyLogical of an array with a computed length is not supported");
    size_t members = isArray ? operandOf(type.operands[2], 2) : type.operands.size() - 1;
    if ((copiedMembers += members) > mostCopiedMembers)
      throw Error(
          ErrorKind::InvalidInput,
          formatv("OpCopyLogical copies more than {0} members, which is the limit", mostCopiedMembers));
    uint32_t result = emit(OpUndef, to, {});
    for (uint32_t member = 0; member < members; ++member) {
      size_t index = isArray ? 1 : 1 + member;
      uint32_t old = emit(OpCompositeExtract, operandOf(from, index), {value, member});
      result = emit(OpCompositeInsert, to,
                    {converted(old, operandOf(from, index), type.operands[index]), result, member});
    }
    return result;
  }

  void computeHalves(Instruction &instruction) {
    spv::Op opcode = instruction.opcode;
    uint32_t pair = instruction.operands[0], type = operandOf(pair, 1);
    uint32_t left = instruction.operands[2], right = instruction.operands[3];
    auto call = [&](uint32_t function, uint32_t a, uint32_t b) {
      return emit(OpExtInst, type, {library, function, a, b});
    };
    // Without a comparison or a constant, which would need types of their own.
    auto exceeds = [&](uint32_t a, uint32_t b) {
      uint32_t one = emit(OpSNegate, type, emit(OpNot, type, emit(OpISub, type, {a, a})));
      return call(OpenCLLIB::UMin, call(OpenCLLIB::USub_sat, a, b), one);
    };
    uint32_t low = emit(opcode == OpIAddCarry    ? OpIAdd
                        : opcode == OpISubBorrow ? OpISub
                                                 : OpIMul,
                        type, {left, right});
    uint32_t high =
        opcode == OpIAddCarry ? exceeds(left, low)
        : opcode == OpISubBorrow
            ? exceeds(right, left)
            : call(opcode == OpUMulExtended ? OpenCLLIB::UMul_hi : OpenCLLIB::SMul_hi, left, right);
    uint32_t half = emit(OpCompositeInsert, pair, {low, emit(OpUndef, pair, {}), 0});
    instruction = {OpCompositeInsert, {pair, instruction.operands[1], high, half, 1}};
  }
};

} // namespace

void expandMissingInstructions(Binary &binary) { Expander(binary).run(); }

} // namespace picket::frontend::spirv
