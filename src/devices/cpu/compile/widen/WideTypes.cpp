#include "devices/cpu/compile/widen/WideTypes.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace picket::cpu {
namespace {

bool hasParts(const Type *type) { return type->isVectorTy() || type->isAggregateType(); }

unsigned partCount(const Type *type) {
  if (const auto *vector = dyn_cast<FixedVectorType>(type))
    return vector->getNumElements();
  return type->isStructTy() ? type->getStructNumElements() : type->getArrayNumElements();
}

Value *part(IRBuilderBase &builder, Value *whole, unsigned index) {
  return whole->getType()->isVectorTy() ? builder.CreateExtractElement(whole, index)
                                        : builder.CreateExtractValue(whole, index);
}

Value *assemble(IRBuilderBase &builder, Type *type, function_ref<Value *(unsigned)> makePart) {
  Value *whole = PoisonValue::get(type);
  for (unsigned index = 0; index < partCount(type); ++index)
    whole = type->isVectorTy() ? builder.CreateInsertElement(whole, makePart(index), index)
                               : builder.CreateInsertValue(whole, makePart(index), index);
  return whole;
}

} // namespace

Type *wideType(Type *type, unsigned width) {
  if (!hasParts(type))
    return FixedVectorType::get(type, width);
  if (!type->isStructTy())
    return ArrayType::get(wideType(type->getContainedType(0), width), partCount(type));
  auto members = map_to_vector(type->subtypes(), [&](Type *member) { return wideType(member, width); });
  return StructType::get(type->getContext(), members);
}

Value *broadcast(IRBuilderBase &builder, Value *value, unsigned width) {
  if (!hasParts(value->getType()))
    return builder.CreateVectorSplat(width, value);
  return assemble(builder, wideType(value->getType(), width),
                  [&](unsigned index) { return broadcast(builder, part(builder, value, index), width); });
}

Value *extractLane(IRBuilderBase &builder, Value *wide, Type *type, Value *lane) {
  if (!hasParts(type))
    return builder.CreateExtractElement(wide, lane);
  return assemble(builder, type, [&](unsigned index) {
    return extractLane(builder, part(builder, wide, index),
                       type->getContainedType(type->isStructTy() ? index : 0), lane);
  });
}

Value *insertLane(IRBuilderBase &builder, Value *wide, Value *value, Value *lane) {
  if (!hasParts(value->getType()))
    return builder.CreateInsertElement(wide, value, lane);
  return assemble(builder, wide->getType(), [&](unsigned index) {
    Value *widePart = part(builder, wide, index);
    return insertLane(builder, widePart, part(builder, value, index), lane);
  });
}

Value *blend(IRBuilderBase &builder, Value *mask, Value *chosen, Value *other) {
  if (chosen->getType()->isVectorTy())
    return builder.CreateSelect(mask, chosen, other);
  return assemble(builder, chosen->getType(), [&](unsigned index) {
    Value *chosenPart = part(builder, chosen, index);
    return blend(builder, mask, chosenPart, part(builder, other, index));
  });
}

Constant *laneConstants(Type *type, unsigned width, function_ref<int64_t(unsigned)> element) {
  SmallVector<Constant *> elements;
  for (unsigned lane = 0; lane < width; ++lane)
    elements.push_back(
        ConstantInt::get(type, APInt(64, element(lane), true).sextOrTrunc(type->getIntegerBitWidth())));
  return ConstantVector::get(elements);
}

Value *permute(IRBuilderBase &builder, Value *first, Value *second, unsigned width,
               function_ref<int(int)> source) {
  return builder.CreateShuffleVector(first, second ? second : PoisonValue::get(first->getType()),
                                     map_to_vector(seq<int>(width), source));
}

Value *slice(IRBuilderBase &builder, Value *vector, unsigned first, unsigned count) {
  if (count == partCount(vector->getType()))
    return vector;
  return permute(builder, vector, nullptr, count, [&](int lane) { return first + lane; });
}

Value *concatenate(IRBuilderBase &builder, ArrayRef<Value *> vectors) {
  return vectors.size() == 1 ? vectors.front() : concatenateVectors(builder, vectors);
}

std::array<Value *, 4> transposeBlocks(IRBuilderBase &builder, std::array<Value *, 4> rows) {
  int width = partCount(rows[0]->getType());
  // Alternates runs from the lower or upper halves of two vectors' blocks.
  auto zip = [&](Value *first, Value *second, int half, int run) {
    return permute(builder, first, second, width, [&](int lane) {
      int place = lane % 4;
      return place / run % 2 * width + lane - place + 2 * half + place / (2 * run) + place % run;
    });
  };
  std::array pairs{zip(rows[0], rows[1], 0, 1), zip(rows[0], rows[1], 1, 1), zip(rows[2], rows[3], 0, 1),
                   zip(rows[2], rows[3], 1, 1)};
  return {zip(pairs[0], pairs[2], 0, 2), zip(pairs[0], pairs[2], 1, 2), zip(pairs[1], pairs[3], 0, 2),
          zip(pairs[1], pairs[3], 1, 2)};
}

} // namespace picket::cpu
