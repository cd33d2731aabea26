#include "devices/check/compile/Padding.h"

#include "devices/check/KernelState.h"
#include "ir/Operations.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace picket::check {
namespace {

/// On a copy that holds no padding.
constexpr StringLiteral solidTag = "check.solid";

constexpr uint64_t longestSplitCopy = 4096;
constexpr unsigned mostPieces = 64;

/// The type, or the first member of it, whose objects fill `bytes` at the pointer.
Type *typeAt(Value *pointer, uint64_t bytes, const DataLayout &layout) {
  while (isa<AddrSpaceCastOperator, BitCastOperator>(pointer))
    pointer = cast<Operator>(pointer)->getOperand(0);
  Type *type = nullptr;
  if (auto *variable = dyn_cast<AllocaInst>(pointer))
    type = variable->getAllocatedType();
  else if (auto *global = dyn_cast<GlobalVariable>(pointer))
    type = global->getValueType();
  else if (auto *step = dyn_cast<GEPOperator>(pointer))
    type = step->getResultElementType();
  while (type && (type->isArrayTy() || (type->isStructTy() && layout.getTypeAllocSize(type) > bytes)))
    type = type->getContainedType(0);
  // Bytes say nothing about what they hold.
  uint64_t size = type ? layout.getTypeAllocSize(type) : 0;
  return size > 1 && bytes % size == 0 ? type : nullptr;
}

/// Clang spells out some padding as members: arrays of bytes, the last byte of a packed struct, empty
/// classes.
bool mayBeFiller(const StructType &record, unsigned index) {
  Type *member = record.getElementType(index);
  if (member->isArrayTy())
    return member->getArrayElementType()->isIntegerTy(8);
  return member->isIntegerTy(8) && index + 1 == record.getNumElements() && (record.isPacked() || index == 0);
}

void markData(Type *type, uint64_t offset, const DataLayout &layout, BitVector &data) {
  if (auto *record = dyn_cast<StructType>(type)) {
    if (record->hasName() && record->getName().starts_with("union."))
      return;
    for (auto [index, member] : enumerate(record->elements()))
      if (!mayBeFiller(*record, index))
        markData(member, offset + layout.getStructLayout(record)->getElementOffset(index), layout, data);
  } else if (auto *array = dyn_cast<ArrayType>(type)) {
    for (uint64_t index = 0; index < array->getNumElements(); ++index)
      markData(array->getElementType(), offset + index * layout.getTypeAllocSize(array->getElementType()),
               layout, data);
  } else {
    data.set(offset, offset + layout.getTypeStoreSize(type));
  }
}

void split(MemCpyInst &copy, const BitVector &data) {
  SmallVector<std::pair<unsigned, unsigned>> pieces;
  for (unsigned start = 0, end = 0; start < data.size(); start = end) {
    while (end < data.size() && data[end] == data[start] && (data[start] || end - start < Mailbox::capacity))
      ++end;
    pieces.emplace_back(start, end - start);
  }
  if (pieces.size() > mostPieces)
    return;
  IRBuilder<> builder(&copy);
  MDNode *tag = MDNode::get(copy.getContext(), {});
  for (auto [offset, bytes] : pieces) {
    Value *target = builder.CreatePtrAdd(copy.getRawDest(), builder.getInt64(offset));
    Value *source = builder.CreatePtrAdd(copy.getRawSource(), builder.getInt64(offset));
    Align targetAlign = commonAlignment(copy.getDestAlign().valueOrOne(), offset);
    Align sourceAlign = commonAlignment(copy.getSourceAlign().valueOrOne(), offset);
    if (data[offset]) {
      builder.CreateMemCpy(target, targetAlign, source, sourceAlign, bytes)->setMetadata(solidTag, tag);
      continue;
    }
    auto *padding = cast<Instruction>(
        builder.CreateFreeze(builder.CreateAlignedLoad(builder.getIntNTy(8 * bytes), source, sourceAlign)));
    padding->setMetadata(paddingTag, tag);
    builder.CreateAlignedStore(padding, target, targetAlign);
  }
  copy.eraseFromParent();
}

} // namespace

void excusePadding(Function &function) {
  const DataLayout &layout = function.getDataLayout();
  for (MemCpyInst *copy : ir::collect<MemCpyInst>(function)) {
    auto *length = dyn_cast<ConstantInt>(copy->getLength());
    uint64_t bytes = length ? length->getLimitedValue() : 0;
    if (bytes == 0 || bytes > longestSplitCopy || isa<AllocaInst>(getUnderlyingObject(copy->getRawDest())))
      continue;
    Type *type = typeAt(copy->getRawSource(), bytes, layout);
    if (!type || !type->isStructTy())
      if (Type *target = typeAt(copy->getRawDest(), bytes, layout))
        type = target;
    if (!type)
      continue;
    BitVector data(bytes);
    for (uint64_t offset = 0; offset < bytes; offset += layout.getTypeAllocSize(type))
      markData(type, offset, layout, data);
    split(*copy, data);
  }
}

bool mayHoldPadding(const Instruction &write) {
  using namespace PatternMatch;
  const auto *store = dyn_cast<StoreInst>(&write);
  if (!store)
    return isa<MemTransferInst>(write) && !write.hasMetadata(solidTag);
  // Setting a bit-field stores its neighbours too.
  auto neighbours = m_And(m_Load(m_Specific(store->getPointerOperand())), m_Constant());
  return match(store->getValueOperand(), m_CombineOr(m_c_Or(neighbours, m_Value()), neighbours));
}

} // namespace picket::check
