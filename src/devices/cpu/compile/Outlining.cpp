// Several of LLVM's last passes take time that grows with the square of a block or a function.
// Pieces of a bounded size make the sum linear.
//
// A piece is a set of blocks that is entered only at its first. Pieces grow along the reverse postorder of a
// function, or of a loop that is too large to be one: a block or a whole inner loop joins the current piece
// if all its predecessors are in it, and starts the next otherwise. What is in no piece is the trunk.
//
// Each piece then gets blocks on both sides of its borders, so that no phi spans one:
//
//     caller -> | entry -> the piece's blocks -> leave | -> landing
//
// A value that crosses a border gets a slot in a frame that the trunk holds. It is stored where it is
// defined, and loaded by the pieces that use it, so the trunk never touches a value that one piece hands to
// another. LLVM's CodeExtractor would pass each through the trunk, which would then be as large as the
// function was. Last, the two edges across the border become a call and a return of the landing's number.

#include "devices/cpu/compile/Outlining.h"

#include "support/Error.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace picket::cpu {
namespace {

constexpr Align frameAlignment = Align::Constant<64>();
constexpr unsigned longestCopy = 4; ///< Of the instructions that a piece repeats to get one value.

struct Piece {
  SmallSetVector<BasicBlock *, 8> blocks; ///< The first is the one that is entered.
  BasicBlock *caller = nullptr;
  BasicBlock *entry = nullptr;
  SmallVector<BasicBlock *> leaves;
  Function *function = nullptr;
};

/// Code is better for seeing that an address is at a constant distance from another, or that a vector's lanes
/// are equal, and these cost no more to compute again than to load.
bool isBetterRepeated(const Instruction &instruction) {
  if (const auto *address = dyn_cast<GetElementPtrInst>(&instruction))
    return address->hasAllConstantIndices();
  if (const auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction))
    return all_of(shuffle->getShuffleMask(), [](int lane) { return lane == 0; });
  if (isa<InsertElementInst>(instruction))
    return isa<Constant>(instruction.getOperand(0));
  return isa<ZExtInst, SExtInst, AddrSpaceCastInst>(instruction) && !instruction.getType()->isVectorTy();
}

size_t sizeOf(ArrayRef<BasicBlock *> blocks) {
  return sum_of(map_range(blocks, [](const BasicBlock *block) { return block->size(); }));
}

bool isOutermostIn(const Piece &piece, const Loop &loop) {
  return !loop.getParentLoop() || !piece.blocks.contains(loop.getParentLoop()->getHeader());
}

class PieceFinder {
public:
  PieceFinder(const LoopInfo &loops, size_t pieceSize) : loops(loops), pieceSize(pieceSize) {}

  /// No piece begins or ends inside a loop that `staysWhole`, nor within the first `skipped` instructions.
  std::vector<Piece> find(Function &function, function_ref<bool(const Loop &)> staysWhole,
                          size_t skipped = 0) && {
    DenseSet<const BasicBlock *> inWholeLoop;
    for (BasicBlock *block : ReversePostOrderTraversal(&function)) {
      if (inWholeLoop.contains(block))
        continue;
      ArrayRef<BasicBlock *> unit(block);
      const Loop *loop = loops.isLoopHeader(block) ? loops.getLoopFor(block) : nullptr;
      if (loop && staysWhole(*loop)) {
        unit = loop->getBlocks();
        inWholeLoop.insert_range(unit);
      } else if (loop || block->isEntryBlock() || isa<ReturnInst>(block->getTerminator())) {
        continue;
      }
      if (skipped > 0) {
        skipped -= std::min(skipped, sizeOf(unit));
        continue;
      }
      auto isInside = [&](BasicBlock *from) { return growing.blocks.contains(from); };
      bool follows = all_of(predecessors(block), [&](BasicBlock *from) {
        return isInside(from) || (loop && loop->contains(from));
      });
      // A cut where all paths have joined leaves one way out, so it is worth waiting for.
      bool joins = std::cmp_equal(count_if(predecessors(block), isInside), openEdges);
      if (!follows || grown + sizeOf(unit) / 2 >= (joins ? pieceSize : 2 * pieceSize))
        endPiece();
      growing.blocks.insert_range(unit);
      grown += sizeOf(unit);
      for (BasicBlock *added : unit)
        openEdges += succ_size(added) - count_if(predecessors(added), isInside);
    }
    endPiece();
    return std::move(found);
  }

private:
  void endPiece() {
    if (grown > pieceSize / 8)
      found.push_back(std::move(growing));
    growing = {};
    grown = openEdges = 0;
  }

  const LoopInfo &loops;
  size_t pieceSize;
  std::vector<Piece> found;
  Piece growing;
  size_t grown = 0;
  size_t openEdges = 0; ///< Those that leave the growing piece.
};

/// The piece with a loop that is nearest to a half of the function, if one is within a sixth of that.
std::vector<Piece> findHalf(Function &function, const LoopInfo &loops, size_t size) {
  std::vector<Piece> best;
  size_t leastMiss = size / 6;
  auto isInner = [](const Loop &loop) { return !loop.isOutermost(); };
  for (size_t eighths = 0; eighths < 4; ++eighths)
    for (Piece &piece : PieceFinder(loops, size / 2).find(function, isInner, eighths * size / 8)) {
      size_t miss = AbsoluteDifference(sizeOf(piece.blocks.getArrayRef()), size / 2);
      if (miss < leastMiss &&
          any_of(piece.blocks, [&](BasicBlock *block) { return loops.isLoopHeader(block); })) {
        leastMiss = miss;
        best = {std::move(piece)};
      }
    }
  return best;
}

/// Leaves only the variables in the entry block, and no block much longer than `longest`.
void splitLongBlocks(Function &function, size_t longest) {
  SmallVector<Instruction *> starts{&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()};
  BasicBlock &entry = function.getEntryBlock();
  for (Instruction &late : make_early_inc_range(make_range(starts.front()->getIterator(), entry.end())))
    if (isa<AllocaInst>(late))
      late.moveBefore(starts.front()->getIterator());
  for (BasicBlock &block : function) {
    size_t length = 0;
    for (Instruction &instruction : block)
      if (!isa<PHINode, AllocaInst>(instruction) && ++length % longest == 0 && &instruction != starts.front())
        starts.push_back(&instruction);
  }
  // From the end, so that no instruction moves twice.
  for (Instruction *start : reverse(starts))
    start->getParent()->splitBasicBlock(start);
}

class Outliner {
public:
  Outliner(Function &trunk, std::vector<Piece> found, const LoopInfo &loops)
      : trunk(trunk), pieces(std::move(found)), builder(trunk.getContext()) {
    for (Piece &piece : pieces)
      for (BasicBlock *block : piece.blocks) {
        ensure(owners.try_emplace(block, &piece).second, "two pieces overlap");
        if (const Loop *loop = loops.getLoopFor(block); loop && piece.blocks.contains(loop->getHeader()))
          repeated.insert(block);
      }
  }

  AllocaInst *run() {
    for (Piece &piece : pieces) {
      addEntry(piece);
      addLeaves(piece);
      declare(piece);
    }
    builder.SetInsertPoint(trunk.getEntryBlock().begin());
    frame = builder.CreateAlloca(builder.getInt8Ty());
    frame->setAlignment(frameAlignment);
    passValuesThroughFrame();
    frame->setAllocatedType(ArrayType::get(builder.getInt8Ty(), frameBytes));
    // In the function's order, which the code generator starts its layout from.
    for (Piece &piece : pieces)
      piece.function->splice(piece.function->end(), &trunk, piece.entry->getIterator());
    for (BasicBlock &block : make_early_inc_range(trunk))
      if (Piece *piece = owners.lookup(&block))
        piece->function->splice(piece->function->end(), &trunk, block.getIterator());
    for (Piece &piece : pieces)
      connect(piece);
    return frame;
  }

private:
  /// Puts a new block on the only edge out of `from`.
  static BasicBlock *addBlockAfter(BasicBlock &from) { return from.splitBasicBlock(from.getTerminator()); }

  void addEntry(Piece &piece) {
    BasicBlock *head = piece.blocks.front();
    SmallSetVector<BasicBlock *, 4> outside;
    for (BasicBlock *from : predecessors(head))
      if (owners.lookup(from) != &piece)
        outside.insert(from);
    piece.caller = SplitBlockPredecessors(head, outside.getArrayRef(), ".call");
    piece.entry = addBlockAfter(*piece.caller);
    owners[piece.entry] = &piece;
  }

  void addLeaves(Piece &piece) {
    MapVector<BasicBlock *, SmallSetVector<BasicBlock *, 4>> exits;
    for (BasicBlock *block : piece.blocks)
      for (BasicBlock *target : successors(block))
        if (owners.lookup(target) != &piece)
          exits[target].insert(block);
    for (auto &[target, from] : exits) {
      BasicBlock *leave = SplitBlockPredecessors(target, from.getArrayRef(), ".leave");
      // A value from a loop is stored once on the way out, and not in each iteration.
      for (PHINode &phi : target->phis()) {
        auto *value = dyn_cast<Instruction>(phi.getIncomingValueForBlock(leave));
        if (!value || !repeated.contains(value->getParent()) || owners.lookup(value->getParent()) != &piece)
          continue;
        PHINode *last = PHINode::Create(phi.getType(), from.size(), "", leave->begin());
        for (BasicBlock *before : predecessors(leave))
          last->addIncoming(value, before);
        phi.setIncomingValueForBlock(leave, last);
      }
      addBlockAfter(*leave);
      owners[leave] = &piece;
      piece.leaves.push_back(leave);
    }
  }

  void declare(Piece &piece) {
    Type *result = piece.leaves.size() > 1 ? builder.getInt32Ty() : builder.getVoidTy();
    piece.function =
        Function::Create(FunctionType::get(result, builder.getPtrTy(), false), Function::InternalLinkage,
                         trunk.getName() + ".piece", trunk.getParent());
    piece.function->addFnAttrs(AttrBuilder(trunk.getContext(), trunk.getAttributes().getFnAttrs()));
    piece.function->removeFnAttr(Attribute::Memory);
    piece.function->addParamAttr(0, Attribute::NoAlias);
  }

  /// Masks are kept a word to a lane, since packing them into bits takes many instructions.
  Type *storedType(Type *type) {
    return type->isIntOrIntVectorTy(1) ? type->getWithNewType(builder.getInt32Ty()) : type;
  }

  Align alignmentOf(Type *stored) const {
    return std::min(trunk.getDataLayout().getABITypeAlign(stored), frameAlignment);
  }

  Value *addressOf(uint64_t slot) {
    Piece *piece = owners.lookup(builder.GetInsertBlock());
    return builder.CreateInBoundsPtrAdd(piece ? piece->function->getArg(0) : static_cast<Value *>(frame),
                                        builder.getInt64(slot));
  }

  uint64_t slotOf(Value &value) {
    auto [found, isNew] = slots.try_emplace(&value);
    if (!isNew)
      return found->second;
    Type *type = storedType(value.getType());
    found->second = alignTo(frameBytes, alignmentOf(type));
    frameBytes = found->second + trunk.getDataLayout().getTypeAllocSize(type);
    auto *definition = dyn_cast<Instruction>(&value);
    builder.SetInsertPoint(*(definition ? definition : frame)->getInsertionPointAfterDef());
    builder.CreateAlignedStore(builder.CreateSExt(&value, type), addressOf(found->second), alignmentOf(type));
    return found->second;
  }

  /// The value as `next` can use it. Loads happen late, to spare registers, but before any loop.
  Value *fetch(Value *value, Instruction &next, unsigned depth = 0) {
    value = originals.lookup_or(value, value);
    auto *definition = dyn_cast<Instruction>(value);
    Piece *piece = owners.lookup(next.getParent());
    if (definition ? owners.lookup(definition->getParent()) == piece : !piece || !isa<Argument>(value))
      return value;
    Instruction *place = repeated.contains(next.getParent()) ? piece->entry->getTerminator() : &next;
    std::pair key(value, place->getParent());
    if (Value *known = fetched.lookup(key))
      return known;
    auto remember = [&](Value *made) {
      originals[made] = value;
      return fetched[key] = made;
    };
    if (definition && depth < longestCopy && isBetterRepeated(*definition)) {
      Instruction *copy = definition->clone();
      for (auto [operand, original] : zip(copy->operands(), definition->operand_values()))
        operand = fetch(original, *place, depth + 1);
      copy->insertBefore(place->getIterator());
      return remember(copy);
    }
    uint64_t slot = slotOf(*value);
    Type *type = storedType(value->getType());
    builder.SetInsertPoint(place);
    Value *loaded = builder.CreateAlignedLoad(type, addressOf(slot), alignmentOf(type));
    return remember(type == value->getType() ? loaded : builder.CreateIsNeg(loaded));
  }

  void passValuesThroughFrame() {
    for (Instruction *user : to_vector(make_pointer_range(instructions(trunk)))) {
      // Such a marker must name its variable itself.
      if (user->isLifetimeStartOrEnd())
        user->eraseFromParent();
      else if (!isa<PHINode>(user))
        for (Use &operand : user->operands())
          operand = fetch(operand, *user);
    }
    // Phis come last, since each uses its value at the end of a block, after all other users there.
    for (BasicBlock &block : trunk)
      for (PHINode &phi : block.phis())
        for (Use &operand : phi.incoming_values())
          operand = fetch(operand, *phi.getIncomingBlock(operand)->getTerminator());
  }

  void connect(Piece &piece) {
    SmallVector<BasicBlock *> landings;
    for (auto [index, leave] : enumerate(piece.leaves)) {
      landings.push_back(leave->getSingleSuccessor());
      leave->getTerminator()->eraseFromParent();
      builder.SetInsertPoint(leave);
      builder.CreateRet(piece.leaves.size() > 1 ? builder.getInt32(index) : nullptr);
    }
    piece.caller->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(piece.caller);
    Value *taken = builder.CreateCall(piece.function, frame);
    if (landings.empty()) {
      builder.CreateUnreachable();
    } else if (landings.size() == 1) {
      builder.CreateBr(landings.front());
    } else {
      SwitchInst *choice = builder.CreateSwitch(taken, landings.pop_back_val());
      for (auto [index, landing] : enumerate(landings))
        choice->addCase(builder.getInt32(index), landing);
    }
  }

  Function &trunk;
  std::vector<Piece> pieces;
  IRBuilder<> builder;
  DenseMap<const BasicBlock *, Piece *> owners; ///< The trunk's blocks have none.
  DenseSet<const BasicBlock *> repeated;        ///< Those in a loop that is inside their piece.
  AllocaInst *frame = nullptr;
  uint64_t frameBytes = 0;
  DenseMap<Value *, uint64_t> slots;
  DenseMap<std::pair<Value *, BasicBlock *>, Value *> fetched;
  DenseMap<Value *, Value *> originals; ///< Of what was fetched.
};

} // namespace

AllocaInst *outlinePieces(Function &function, unsigned pieceSize, bool cutsMedium) {
  const size_t size = function.getInstructionCount();
  const size_t largestWhole = size_t{8} * pieceSize;
  const bool isLarge = size > largestWhole;
  if (!isLarge && (!cutsMedium || size < pieceSize))
    return nullptr;
  EliminateUnreachableBlocks(function);
  if (isLarge)
    splitLongBlocks(function, pieceSize / 2 + 1);
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  auto isSmall = [&](const Loop &loop) { return sizeOf(loop.getBlocks()) <= largestWhole; };
  std::vector<Piece> pieces =
      isLarge ? PieceFinder(loops, pieceSize).find(function, isSmall) : findHalf(function, loops, size);
  auto isHeader = [&](BasicBlock *block) { return loops.isLoopHeader(block); };
  if (pieces.empty())
    return nullptr;
  for (const Piece &piece : pieces)
    for (BasicBlock *header : make_filter_range(piece.blocks, isHeader))
      if (Loop &loop = *loops.getLoopFor(header); isOutermostIn(piece, loop))
        formLCSSARecursively(loop, dominators, &loops, nullptr);
  return Outliner(function, std::move(pieces), loops).run();
}

} // namespace picket::cpu
