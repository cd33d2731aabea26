#include "frontend/spirv/Rewrites.h"

#include <llvm/ADT/STLExtras.h>

#include <map>
#include <span>

using namespace llvm;

namespace picket::frontend::spirv {
namespace {

using enum spv::Op;
using Block = std::span<Instruction>;

SmallVector<uint32_t> successorsOf(const Instruction &last, const std::map<uint32_t, Block> &blocks) {
  ArrayRef<uint32_t> operands = last.operands;
  if (last.opcode == OpBranch)
    return {operands[0]};
  if (last.opcode == OpBranchConditional)
    return {operands[1], operands[2]};
  if (last.opcode != OpSwitch)
    return {};
  // A case is a literal of one word or two, and then a label.
  for (size_t stride : {2, 3}) {
    SmallVector<uint32_t> labels;
    for (size_t index = 1; index < operands.size(); index += stride)
      labels.push_back(operands[index]);
    if ((operands.size() - 2) % stride == 0 &&
        all_of(labels, [&](uint32_t id) { return blocks.contains(id); }))
      return labels;
  }
  return {};
}

/// Any order in which each block follows one of its predecessors will do. This one stays near the given
/// order.
void orderBody(std::span<Instruction> body) {
  std::map<uint32_t, Block> blocks;
  for (auto first = body.begin(); first != body.end();) {
    auto end = std::ranges::find(first + 1, body.end(), OpLabel, &Instruction::opcode);
    if (!blocks.emplace(first->operands[0], Block(first, end)).second)
      return;
    first = end;
  }
  std::vector<Instruction> ordered;
  std::map<Instruction *, Block> ready, left;
  for (auto [label, block] : blocks)
    left[block.data()] = block;
  while (!ready.empty() || !left.empty()) {
    auto &from = ready.empty() ? left : ready;
    Block block = from.extract(from.begin()).mapped();
    append_range(ordered, block);
    for (uint32_t label : successorsOf(block.back(), blocks))
      if (blocks.contains(label))
        ready.insert(left.extract(blocks[label].data()));
  }
  std::ranges::move(ordered, body.begin());
}

} // namespace

void replaceSynonyms(Binary &binary) {
  std::map<uint32_t, unsigned> scalarWords;
  for (Instruction &instruction : binary.instructions) {
    auto &operands = instruction.operands;
    if (instruction.opcode == OpAtomicCompareExchangeWeak) {
      instruction.opcode = OpAtomicCompareExchange;
    } else if (instruction.opcode == OpTypeBool) {
      scalarWords[operands[0]] = 0;
    } else if (instruction.opcode == OpTypeInt || instruction.opcode == OpTypeFloat) {
      scalarWords[operands[0]] = operands[1] > 32 ? 2 : 1;
    } else if (instruction.opcode == OpConstantNull && scalarWords.contains(operands[0])) {
      instruction.opcode = scalarWords[operands[0]] ? OpConstant : OpConstantFalse;
      operands.append(scalarWords[operands[0]], 0);
    }
  }
}

void orderBlocks(Binary &binary) {
  auto last = binary.instructions.end();
  for (auto first = binary.instructions.begin(); first != last;) {
    first = std::ranges::find(first, last, OpLabel, &Instruction::opcode);
    auto end = std::ranges::find(first, last, OpFunctionEnd, &Instruction::opcode);
    orderBody({first, end});
    first = end;
  }
}

} // namespace picket::frontend::spirv
