#include "devices/cpu/compile/GroupRunner.h"

#include "devices/cpu/compile/GroupSchedule.h"
#include "ir/Model.h"
#include "support/Error.h"

#include <llvm/ADT/SmallVectorExtras.h>

#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace picket::cpu {
namespace {

constexpr StringLiteral workerName = "groups";

Value *readRecord(IRBuilderBase &builder, Value *record, size_t offset, Type *type = nullptr) {
  return builder.CreateLoad(type ? type : builder.getInt64Ty(),
                            builder.CreatePtrAdd(record, builder.getInt64(offset)));
}

/// The runner only finds the pieces of scratch memory. It hands them to the function that does the work as
/// `noalias` arguments, which tells LLVM that they overlap neither each other nor any buffer.
class Pieces {
public:
  Pieces(Module &module, Function &runner)
      : builder(BasicBlock::Create(module.getContext(), "entry", &runner)), runner(runner) {
    arguments = {runner.getArg(0), runner.getArg(2), runner.getArg(3)};
  }

  static constexpr unsigned recordArgument = 0, firstArgument = 1, lastArgument = 2, privateArgument = 3;

  /// These return the number of the argument.
  unsigned reserve(size_t bytes, Align alignment, unsigned space) {
    lastStart = alignTo(end, std::max(alignment, Align(64)));
    end = lastStart + bytes + scratchPadding;
    return addAt(builder.getInt64(lastStart), space);
  }

  unsigned addDynamicLocal() {
    return addAt(readRecord(builder, runner.getArg(0), offsetof(LaunchRecord, dynamicLocalOffset)),
                 ir::LocalSpace);
  }

  unsigned addLocalArgument(size_t offset) {
    Value *block =
        readRecord(builder, runner.getArg(0), offsetof(LaunchRecord, arguments), builder.getPtrTy());
    return addAt(readRecord(builder, block, offset), ir::LocalSpace);
  }

  Function &declareWorker() {
    auto types = map_to_vector(arguments, [](Value *argument) { return argument->getType(); });
    Function &worker = *Function::Create(FunctionType::get(builder.getVoidTy(), types, false),
                                         Function::InternalLinkage, workerName, runner.getParent());
    for (Argument &piece : drop_begin(worker.args(), lastArgument + 1)) {
      piece.addAttr(Attribute::NoAlias);
      piece.addAttr(Attribute::getWithAlignment(worker.getContext(), Align(64)));
    }
    worker.addFnAttr(Attribute::NoUnwind);
    worker.addFnAttr("probe-stack", "inline-asm");
    builder.CreateCall(&worker, arguments);
    builder.CreateRetVoid();
    return worker;
  }

  size_t bytes() const { return end; }
  size_t startOfLast() const { return lastStart; }

private:
  unsigned addAt(Value *offset, unsigned space) {
    arguments.push_back(
        builder.CreateAddrSpaceCast(builder.CreatePtrAdd(runner.getArg(1), offset), builder.getPtrTy(space)));
    return arguments.size() - 1;
  }

  IRBuilder<> builder;
  Function &runner;
  SmallVector<Value *> arguments;
  size_t lastStart = 0;
  size_t end = scratchPadding;
};

/// Emits `body` in a loop over the worker's groups, with the group's id in each dimension.
void forEachGroup(IRBuilder<> &builder, Function &worker, ArrayRef<Value *> counts,
                  function_ref<void(ArrayRef<Value *>)> body) {
  Value *first = worker.getArg(Pieces::firstArgument);
  Value *rows = builder.CreateUDiv(first, counts[0]);
  std::array initial{builder.CreateURem(first, counts[0]), builder.CreateURem(rows, counts[1]),
                     builder.CreateUDiv(rows, counts[1]), first};
  BasicBlock *before = builder.GetInsertBlock();
  BasicBlock *loop = BasicBlock::Create(builder.getContext(), "group", &worker);
  builder.CreateBr(loop);
  builder.SetInsertPoint(loop);
  auto ids = map_to_vector(initial, [&](Value *start) -> Value * {
    PHINode *id = builder.CreatePHI(start->getType(), 2);
    id->addIncoming(start, before);
    return id;
  });
  body(ArrayRef(ids).take_front(3));

  auto advance = [&](Value *id, Value *next) {
    cast<PHINode>(id)->addIncoming(next, builder.GetInsertBlock());
  };
  // The ids count like an odometer, which saves three divisions for each group.
  Value *carry = builder.getTrue();
  for (unsigned d = 0; d < 3; ++d) {
    Value *next = builder.CreateAdd(ids[d], builder.CreateZExt(carry, builder.getInt64Ty()));
    carry = builder.CreateICmpEQ(next, counts[d]);
    advance(ids[d], builder.CreateSelect(carry, builder.getInt64(0), next));
  }
  Value *next = builder.CreateAdd(ids[3], builder.getInt64(1));
  advance(ids[3], next);
  BasicBlock *done = BasicBlock::Create(builder.getContext(), "done", &worker);
  builder.CreateCondBr(builder.CreateICmpULT(next, worker.getArg(Pieces::lastArgument)), loop, done);
  builder.SetInsertPoint(done);
  builder.CreateRetVoid();
}

} // namespace

Function &groupLoopOf(Module &module) {
  Function *worker = module.getFunction(workerName);
  ensure(worker, "the loop over groups has been inlined");
  return *worker;
}

void moveBehindScratch(AllocaInst &frame) {
  Function &worker = *frame.getFunction();
  IRBuilder<> builder(&*worker.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value *offset =
      readRecord(builder, worker.getArg(Pieces::recordArgument), offsetof(LaunchRecord, frameOffset));
  Value *address = builder.CreatePtrAdd(worker.getArg(Pieces::privateArgument),
                                        builder.CreateSub(offset, builder.getInt64(scratchPadding)));
  frame.replaceAllUsesWith(builder.CreateAddrSpaceCast(address, frame.getType()));
  frame.eraseFromParent();
}

unsigned widestVectorOf(ArrayRef<RegionCode> code) {
  return std::ranges::max(code, {}, &RegionCode::width).width;
}

ScratchLayout buildGroupRunner(Module &module, const ir::Signature &signature, const GroupGeometry &geometry,
                               const Regions &regions, ArrayRef<RegionCode> code, size_t privateBytes,
                               const std::optional<Bounds> &rows) {
  IRBuilder<> builder(module.getContext());
  Type *pointer = builder.getPtrTy();
  Type *word = builder.getInt64Ty();
  Function &runner =
      *Function::Create(FunctionType::get(builder.getVoidTy(), {pointer, pointer, word, word}, false),
                        Function::ExternalLinkage, runnerSymbol, module);
  runner.addFnAttr(Attribute::NoUnwind);
  Pieces pieces(module, runner);
  unsigned privatePiece = pieces.reserve(privateBytes, Align(scratchPadding), ir::PrivateSpace);
  ensure(privatePiece == Pieces::privateArgument && pieces.startOfLast() == scratchPadding,
         "private memory does not come first");
  unsigned itemPiece = pieces.reserve(regions.itemStateBytes, Align(128), ir::PrivateSpace);
  size_t itemStateOffset = pieces.startOfLast();
  std::optional<unsigned> groupPiece;
  if (regions.isResumable)
    groupPiece = pieces.reserve(module.getDataLayout().getTypeAllocSize(regions.groupState),
                                module.getDataLayout().getABITypeAlign(regions.groupState), ir::PrivateSpace);
  SmallVector<std::pair<GlobalVariable *, unsigned>> localPieces;
  std::optional<unsigned> dynamicPiece;
  for (GlobalVariable &variable : module.globals()) {
    if (variable.getAddressSpace() != ir::LocalSpace)
      continue;
    if (variable.isDeclaration() && !dynamicPiece)
      dynamicPiece = pieces.addDynamicLocal();
    const DataLayout &layout = module.getDataLayout();
    localPieces.emplace_back(&variable,
                             variable.isDeclaration()
                                 ? *dynamicPiece
                                 : pieces.reserve(layout.getTypeAllocSize(variable.getValueType()),
                                                  layout.getPreferredAlign(&variable), ir::LocalSpace));
  }
  std::vector<size_t> offsets = argumentOffsets(signature);
  DenseMap<size_t, unsigned> argumentPieces;
  for (auto [index, parameter] : enumerate(signature.parameters))
    if (parameter.kind == ir::ParameterKind::LocalPointer)
      argumentPieces[index] = pieces.addLocalArgument(offsets[index]);

  Function &worker = pieces.declareWorker();
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "entry", &worker));
  Value *record = worker.getArg(Pieces::recordArgument);
  SmallVector<Value *> arguments(FirstKernelParameter);
  arguments[GroupStateIn] = builder.CreateAlloca(regions.groupState);
  arguments[GroupStateOut] =
      groupPiece ? cast<Value>(worker.getArg(*groupPiece)) : builder.CreateAlloca(regions.groupState);
  arguments[Record] = record;
  arguments[PrivateMemory] = worker.getArg(privatePiece);
  arguments[ItemState] = worker.getArg(itemPiece);
  arguments[Dimensions] = readRecord(builder, record, offsetof(LaunchRecord, dimensions));
  for (size_t d = 0; d < 3; ++d) {
    arguments[GroupCount + d] = readRecord(builder, record, offsetof(LaunchRecord, groupCount) + 8 * d);
    arguments[GlobalSize + d] = readRecord(builder, record, offsetof(LaunchRecord, globalSize) + 8 * d);
    arguments[GlobalOffset + d] = readRecord(builder, record, offsetof(LaunchRecord, globalOffset) + 8 * d);
  }
  Value *block = readRecord(builder, record, offsetof(LaunchRecord, arguments), pointer);
  Function &sample = *(code.front().whole ? code.front().whole : code.front().rest);
  for (auto [index, parameter] : enumerate(signature.parameters)) {
    Type *type = sample.getArg(FirstKernelParameter + index)->getType();
    Value *address = builder.CreatePtrAdd(block, builder.getInt64(offsets[index]));
    if (parameter.kind == ir::ParameterKind::LocalPointer)
      arguments.push_back(worker.getArg(argumentPieces[index]));
    else if (parameter.kind == ir::ParameterKind::Value && type->isPointerTy())
      arguments.push_back(builder.CreateAddrSpaceCast(address, type));
    else
      arguments.push_back(builder.CreateAlignedLoad(type, address, Align(parameter.alignment)));
  }

  SmallVector<CallInst *> calls;
  std::optional<Tiling> tiles;
  if (rows)
    tiles = {.size = {readRecord(builder, record, offsetof(LaunchRecord, tileSize)),
                      readRecord(builder, record, offsetof(LaunchRecord, tileSize) + 8), builder.getInt64(1)},
             .bounds = *rows,
             .strip = geometry.items(),
             .widestVector = widestVectorOf(code)};
  forEachGroup(builder, worker, ArrayRef(arguments).slice(GroupCount, 3), [&](ArrayRef<Value *> ids) {
    auto emitGroup = [&](ArrayRef<Value *> groupIds, std::optional<ItemRange> part) {
      copy(groupIds, arguments.begin() + GroupId);
      append_range(calls, emitSchedule(builder, geometry, regions, code, arguments, part));
    };
    if (tiles)
      append_range(calls, forEachStrip(builder, *tiles, ids, arguments, emitGroup));
    else
      emitGroup(ids, std::nullopt);
  });
  for (CallInst *call : calls) {
    // The schedule calls each function once, so inlining copies nothing.
    Function *region = call->getCalledFunction();
    InlineFunctionInfo unused;
    ensure(InlineFunction(*call, unused, false, nullptr, /*InsertLifetime=*/false).isSuccess(),
           "a region cannot be inlined");
    region->eraseFromParent();
  }
  for (auto [variable, piece] : localPieces) {
    convertUsersOfConstantsToInstructions(variable);
    variable->replaceUsesWithIf(worker.getArg(piece),
                                [](const Use &use) { return isa<Instruction>(use.getUser()); });
    variable->replaceAllUsesWith(Constant::getNullValue(variable->getType()));
    variable->eraseFromParent();
  }
  return {itemStateOffset, pieces.bytes()};
}

} // namespace picket::cpu
