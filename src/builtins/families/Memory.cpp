// Vector loads and stores, asynchronous copies, and the questions about generic pointers.
#include "builtins/Table.h"
#include "builtins/families/Conversions.h"
#include "ir/Operations.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;
using namespace picket::ir;

namespace picket::builtins {
namespace {

/// The address of vector `index`, when vectors lie `stride` elements apart.
Value *addressOf(Expr base, Expr index, Type *type, unsigned stride) {
  return base.builder().CreateInBoundsGEP(ArrayType::get(type->getScalarType(), stride), base.value(),
                                          index.value());
}

Align elementAlignment(const Type *type) { return Align(type->getScalarSizeInBits() / 8); }

Expr load(const Call &call, Type *type, unsigned stride) {
  return {call.builder, call.builder.CreateAlignedLoad(type, addressOf(call[1], call[0], type, stride),
                                                       elementAlignment(type))};
}

Expr store(const Call &call, Expr data, unsigned stride) {
  call.builder.CreateAlignedStore(data.value(), addressOf(call[2], call[1], data.type(), stride),
                                  elementAlignment(data.type()));
  return {};
}

void addLoadsAndStores(Table &table) {
  for (auto [width, lanes] : widthSuffixes) {
    table.add("vload" + width, "ip", [lanes](const Call &call) { return load(call, call.result, lanes); });
    table.add("vstore" + width, "nip", [lanes](const Call &call) { return store(call, call[0], lanes); });
    for (auto [form, stride] : {std::pair{StringRef("_half"), lanes}, {"a_half", std::bit_ceil(lanes)}}) {
      table.add("vload" + form + width, "ip", [stride](const Call &call) {
        return load(call, call.result->getWithNewType(call.builder.getHalfTy()), stride)
            .toFloat(call.resultBits());
      });
      for (auto [mode, rounding] : roundingSuffixes)
        table.add("vstore" + form + width + mode, "fip", [stride, rounding](const Call &call) {
          return store(call, convertToFloat(call[0], 16, rounding), stride);
        });
    }
  }
}

Expr startCopy(const Call &call, Expr stride) {
  IRBuilderBase &builder = call.builder;
  Value *target = call[0].value(), *source = call[1].value(), *one = builder.getInt64(1);
  // The stride is that of the global side.
  bool gathers = target->getType()->getPointerAddressSpace() == LocalSpace;
  Value *apart = call[2].like(stride).value();
  uint64_t elementBytes = PowerOf2Ceil(call.pointee->getPrimitiveSizeInBits() / 8);
  Value *event = builder.CreatePtrToInt(call.operands.back().value(), builder.getInt64Ty());
  event = callAbstract(
      builder, AsyncCopyCall::name + overloadSuffix(target->getType()) + overloadSuffix(source->getType()),
      builder.getInt64Ty(),
      {target, source, builder.getInt64(elementBytes), call[2].value(), gathers ? one : apart,
       gathers ? apart : one, event});
  return {builder, builder.CreateIntToPtr(event, call.result)};
}

Expr waitForCopies(Expr count, Expr events) {
  auto wait = [&](IRBuilderBase &builder, Value *index) {
    Value *slot = builder.CreateInBoundsGEP(builder.getPtrTy(), events.value(), index);
    Value *event = builder.CreatePtrToInt(builder.CreateLoad(builder.getPtrTy(), slot), builder.getInt64Ty());
    callAbstract(builder, WaitCopyCall::name, builder.getVoidTy(), {event});
  };
  IRBuilderBase &builder = count.builder();
  if (const auto *fixed = dyn_cast<ConstantInt>(count.value()); fixed && fixed->getValue().ule(8)) {
    for (unsigned index = 0; index < fixed->getZExtValue(); ++index)
      wait(builder, builder.getInt32(index));
    return {};
  }
  Instruction *next = &*builder.GetInsertPoint();
  Instruction *some = SplitBlockAndInsertIfThen((count > 0).value(), next, false);
  auto [body, index] = SplitBlockAndInsertSimpleForLoop(count.value(), some->getIterator());
  builder.SetInsertPoint(body);
  builder.SetCurrentDebugLocation(next->getDebugLoc());
  wait(builder, index);
  builder.SetInsertPoint(next);
  return {};
}

Expr pointsInto(Expr pointer, unsigned space) {
  IRBuilderBase &builder = pointer.builder();
  Value *generic = builder.CreateAddrSpaceCast(pointer.value(), builder.getPtrTy(GenericSpace));
  return pointer.with(callAbstract(builder, SpaceOfCall::name, builder.getInt32Ty(), {generic})) == space;
}

Expr toNamedSpace(const Call &call) {
  Expr cast = call[0].with(call.builder.CreateAddrSpaceCast(call[0].value(), call.result));
  // Clang spells a null pointer of a named space as the cast of a generic one.
  Expr null =
      cast.with(call.builder.CreateAddrSpaceCast(Constant::getNullValue(call[0].type()), call.result));
  return select(pointsInto(call[0], call.result->getPointerAddressSpace()), cast, null);
}

} // namespace

void addMemoryFunctions(Table &table) {
  addLoadsAndStores(table);
  table.add("async_work_group_copy", "ppip", [](const Call &call) { return startCopy(call, 1); });
  table.add("async_work_group_strided_copy", "ppiip",
            [](const Call &call) { return startCopy(call, call[3]); });
  table.add("wait_group_events", "ip", waitForCopies);
  table.add("prefetch", "pi", [](const Call &) { return Expr(); });
  for (StringRef name : {"__to_global", "__to_local", "__to_private"})
    table.add(name, "p", toNamedSpace);
  table.add("get_fence", "p", [](const Call &call) {
    return select(pointsInto(call[0], LocalSpace), call.number(OrdersLocal), call.number(OrdersGlobal));
  });
}

} // namespace picket::builtins
