#include "devices/cuda/compile/AssemblerFaults.h"

#include "ir/Operations.h"
#include "ir/Reducible.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace picket::cuda {
namespace {

/// Spells `mov.b64 {low, high}, whole` with a shift, as NVIDIA's own compiler does. The assembler of
/// CUDA 13.0 takes an unpacked half for the low one when it regroups products in a loop, as in `(a * b >> 32)
/// * c`.
std::string withoutUnpacking(StringRef ptx) {
  std::string result;
  raw_string_ostream stream(result);
  for (StringRef line : split(ptx, '\n')) {
    StringRef operands = line.ltrim();
    if (!operands.consume_front("mov.b64 \t{")) {
      stream << line << '\n';
      continue;
    }
    auto [halves, whole] = operands.rtrim(';').split("}, ");
    auto [low, high] = halves.split(", ");
    if (low != "_")
      stream << "\tcvt.u32.u64 \t" << low << ", " << whole << ";\n";
    if (high != "_")
      stream << "\t{ .reg .b64 high; shr.u64 high, " << whole << ", 32; cvt.u32.u64 " << high
             << ", high; }\n";
  }
  return result;
}

/// Spells `neg.s16` and `abs.s16` with a product. The assembler of CUDA 13.0 computes both in 32 bits and
/// does not cut the result back, so that what they make of -32768 compares and widens as +32768.
std::string withoutShortNegation(StringRef ptx) {
  std::string result;
  raw_string_ostream stream(result);
  for (StringRef line : split(ptx, '\n')) {
    auto [operation, operands] = line.ltrim().split(" \t");
    auto [target, source] = operands.rtrim(';').split(", ");
    if (operation == "neg.s16")
      stream << "\tmul.lo.s16 \t" << target << ", " << source << ", -1;\n";
    else if (operation == "abs.s16")
      stream << "\t{ .reg .b16 negated; mul.lo.s16 negated, " << source << ", -1; max.s16 " << target << ", "
             << source << ", negated; }\n";
    else
      stream << line << '\n';
  }
  return result;
}

/// Of one of LLVM's registers, or 0 for a number.
unsigned bitsOfRegister(StringRef name) {
  return name.starts_with("%rd") ? 64 : name.starts_with("%rs") ? 16 : name.starts_with("%r") ? 32 : 0;
}

/// Passes what a store cuts short through an integer conversion. If floating-point arithmetic has written the
/// register, the assembler of CUDA 13.0 stores its value as an integer, and not its low bits.
std::string withoutTruncatingStores(StringRef ptx) {
  std::string result;
  raw_string_ostream stream(result);
  for (StringRef line : split(ptx, '\n')) {
    auto [head, values] = line.rtrim(';').split("], ");
    StringRef operation = head.ltrim().split(' ').first;
    unsigned stored = 0;
    if (!operation.starts_with("st.") || operation.rsplit('.').second.drop_front().getAsInteger(10, stored))
      values = "";
    std::string conversions;
    SmallVector<std::string> operands;
    for (StringRef value : split(values.trim("{}"), ", ")) {
      unsigned held = bitsOfRegister(value);
      unsigned passed = held == 16 ? 32 : std::max(stored, 16U);
      operands.push_back(held > stored ? "cut" + utostr(operands.size()) : value.str());
      if (held > stored)
        conversions +=
            formatv(".reg .b{0} {1}; cvt.u{0}.u{2} {1}, {3}; ", passed, operands.back(), held, value);
    }
    if (conversions.empty())
      stream << line << '\n';
    else
      stream << "\t{ " << conversions << head.ltrim() << "], "
             << (operands.size() > 1 ? "{" + join(operands, ", ") + "}" : operands.front()) << "; }\n";
  }
  return result;
}

/// Puts each `redux.sync` in a loop that runs once, since only straight code is predicated. The assembler of
/// CUDA 13.0 guards a reduction with the wrong predicate if the right one is the same in the whole warp.
std::string withoutPredicatedReductions(StringRef ptx) {
  std::string result;
  raw_string_ostream stream(result);
  for (StringRef line : split(ptx, '\n'))
    if (line.ltrim().starts_with("redux.sync"))
      stream << "\t{ .reg .b32 bytes; .reg .pred never; mov.u32 bytes, %dynamic_smem_size; "
             << "setp.eq.u32 never, bytes, -1;\n$again: .pragma \"nounroll\";\n"
             << line << "\n\t@never bra.uni $again; }\n";
    else
      stream << line << '\n';
  return result;
}

/// The blocks that `Direction` leads to from `start`, which is the first, without passing `end`.
template <class Direction>
SetVector<BasicBlock *> blocksBetween(BasicBlock *start, const BasicBlock *end) {
  SetVector<BasicBlock *> blocks;
  blocks.insert(start);
  for (size_t next = 0; next < blocks.size(); ++next)
    for (BasicBlock *neighbour : children<Direction>(blocks[next]))
      if (neighbour != end)
        blocks.insert(neighbour);
  return blocks;
}

} // namespace

bool mayStayParted(Function &entry) {
  SmallPtrSet<const BasicBlock *, 8> withBarrier;
  for (const BasicBlock &block : entry)
    if (any_of(block, IsaPred<ir::BarrierCall, ir::CountedBarrierCall>))
      withBarrier.insert(&block);
  if (withBarrier.empty())
    return false;
  auto hasBarrier = [&](const BasicBlock *block) { return withBarrier.contains(block); };

  DominatorTree dominators(entry);
  PostDominatorTree postDominators(entry);
  return any_of(entry, [&](BasicBlock &fork) {
    if (succ_size(&fork) < 2 || !dominators.isReachableFromEntry(&fork))
      return false;
    auto parted = blocksBetween<BasicBlock *>(&fork, postDominators[&fork]->getIDom()->getBlock());
    // All lanes take the same way to a barrier.
    if (any_of(drop_begin(parted), hasBarrier))
      return false;
    BasicBlock *top = &fork;
    for (BasicBlock *block : parted)
      top = dominators.findNearestCommonDominator(top, block);
    // The top is among them only if the fork ends a loop, whose header is no way in from the side.
    if (top == &fork || parted.contains(top))
      return false;
    return any_of(blocksBetween<Inverse<BasicBlock *>>(&fork, top), hasBarrier);
  });
}

void reshapeForAssembler(Function &entry) {
  // The assembler keeps a loop's counter in a register that the whole warp shares, even if lanes have come in
  // at different places.
  ir::makeReducible(entry);
  // If a register is assigned on only some ways, that of CUDA 13.0 may read it in place of an equal
  // expression, before any of them was taken.
  for (BasicBlock &block : entry)
    for (PHINode &phi : block.phis())
      for (Use &incoming : phi.incoming_values())
        if (isa<UndefValue>(incoming))
          incoming = Constant::getNullValue(phi.getType());
}

void LoopKeepingPasses::add(Pass *pass) {
  // The configuration is added first, and then chooses the other passes.
  if (pass->getPassID() == &TargetPassConfig::ID)
    static_cast<TargetPassConfig *>(pass)->disablePass(&EarlyTailDuplicateLegacyID);
  PassManager::add(pass);
}

std::string respellForAssembler(StringRef ptx) {
  return withoutPredicatedReductions(withoutShortNegation(withoutUnpacking(withoutTruncatingStores(ptx))));
}

} // namespace picket::cuda
