#include "devices/cpu/compile/AdjacentAccesses.h"

#include "devices/cpu/compile/LoopEvolution.h"
#include "devices/cpu/compile/widen/Window.h"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace picket::cpu {
namespace {

constexpr size_t mostOpenRecords = 8;

struct Field {
  int64_t index; ///< In elements from the record's first access.
  Instruction *access;
};

/// Accesses of one type, at constant distances from each other, with nothing between them that forbids
/// joining.
using Record = SmallVector<Field, 4>;

bool wantsNeighbours(const Instruction &instruction, const Divergence &divergence) {
  if (!isa<LoadInst, StoreInst>(instruction) || !hasPlainElements(instruction))
    return false;
  Type *type = getLoadStoreType(&instruction);
  Shape address = divergence.shapeOf(getLoadStorePointerOperand(&instruction));
  return !type->isVectorTy() && !type->isPointerTy() &&
         (!address.hasBases() || std::abs(address.stride) > type->getScalarSizeInBits() / 8);
}

bool addTo(Record &record, Instruction &access, ScalarEvolution &evolution) {
  Instruction &first = *record.front().access;
  Value *from = getLoadStorePointerOperand(&first);
  Value *to = getLoadStorePointerOperand(&access);
  if (getLoadStoreType(&first) != getLoadStoreType(&access) || from->getType() != to->getType())
    return false;
  int64_t bytes = getLoadStoreType(&access)->getScalarSizeInBits() / 8;
  std::optional<APInt> distance =
      evolution.computeConstantDifference(evolution.getSCEV(to), evolution.getSCEV(from));
  if (!distance || distance->srem(bytes) != 0 ||
      any_of(record, [&](const Field &field) { return field.index == distance->getSExtValue() / bytes; }))
    return false;
  record.push_back({distance->getSExtValue() / bytes, &access});
  return true;
}

/// Loads move up to the earliest of them, and stores down to the latest.
void join(ArrayRef<Field> run) {
  bool loads = isa<LoadInst>(run.front().access);
  const Field &anchor = *min_element(run, [&](const Field &left, const Field &right) {
    return loads ? left.access->comesBefore(right.access) : right.access->comesBefore(left.access);
  });
  IRBuilder<> builder(anchor.access);
  Type *element = getLoadStoreType(anchor.access);
  Type *type = FixedVectorType::get(element, run.size());
  Value *address = builder.CreateGEP(element, getLoadStorePointerOperand(anchor.access),
                                     builder.getInt64(run.front().index - anchor.index));
  Align alignment = getLoadStoreAlignment(run.front().access);
  Value *vector =
      loads ? cast<Value>(builder.CreateAlignedLoad(type, address, alignment)) : PoisonValue::get(type);
  for (auto [index, field] : enumerate(run)) {
    if (loads)
      field.access->replaceAllUsesWith(builder.CreateExtractElement(vector, index));
    else
      vector = builder.CreateInsertElement(vector, cast<StoreInst>(field.access)->getValueOperand(), index);
  }
  if (!loads)
    builder.CreateAlignedStore(vector, address, alignment);
  for (const Field &field : run)
    field.access->eraseFromParent();
}

std::vector<Record> findRecords(Function &region, const Divergence &divergence) {
  std::optional<LoopEvolution> analyses;
  std::vector<Record> records;
  for (BasicBlock &block : region) {
    size_t firstOpen = records.size();
    for (Instruction &instruction : block) {
      if (!instruction.mayReadOrWriteMemory())
        continue;
      // Any two addresses may overlap, so only loads may pass each other.
      bool storesAreOpen = firstOpen < records.size() && isa<StoreInst>(records.back().front().access);
      bool wanted = wantsNeighbours(instruction, divergence);
      if (wanted && !analyses)
        analyses.emplace(region);
      if (wanted && storesAreOpen == isa<StoreInst>(instruction) &&
          any_of(drop_begin(records, firstOpen),
                 [&](Record &record) { return addTo(record, instruction, analyses->evolution); }))
        continue;
      if (storesAreOpen || instruction.mayWriteToMemory())
        firstOpen = records.size();
      if (wanted)
        records.push_back({{0, &instruction}});
      if (records.size() - firstOpen > mostOpenRecords)
        ++firstOpen;
    }
  }
  return records;
}

} // namespace

void joinAdjacentAccesses(Function &region, const Divergence &divergence) {
  for (Record &record : findRecords(region, divergence)) {
    sort(record, [](const Field &left, const Field &right) { return left.index < right.index; });
    for (ArrayRef<Field> rest = record; !rest.empty();) {
      size_t length = 1;
      while (length < std::min<size_t>(rest.size(), 4) && rest[length].index == rest[length - 1].index + 1)
        ++length;
      if (length > 1)
        join(rest.take_front(length));
      rest = rest.drop_front(length);
    }
  }
}

} // namespace picket::cpu
