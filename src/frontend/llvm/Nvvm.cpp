#include "frontend/llvm/Nvvm.h"

using namespace llvm;

namespace picket::frontend {
namespace {

using namespace ir;

Value *query(ImportedCall &call, Query what, unsigned dimension = 0) {
  return call.asResult(QueryCall::create(call, what, dimension));
}

Value *laneMask(ImportedCall &call, StringRef relation) {
  Value *own = call.CreateShl(call.getInt32(1), query(call, Query::Lane));
  Value *below = call.CreateSub(own, call.getInt32(1));
  if (relation == "eq")
    return own;
  Value *lower = relation == "lt" || relation == "ge" ? below : call.CreateOr(own, below);
  return relation.starts_with("l") ? lower : call.CreateNot(lower);
}

Value *specialRegister(ImportedCall &call, StringRef name) {
  static const StringMap<Query> queries{{"tid", Query::LocalId},          {"ntid", Query::LocalSize},
                                        {"ctaid", Query::GroupId},        {"nctaid", Query::GroupCount},
                                        {"laneid", Query::Lane},          {"warpid", Query::SubGroupId},
                                        {"nwarpid", Query::SubGroupCount}};
  auto [stem, part] = name.split('.');
  if (stem == "warpsize")
    return call.getInt32(32);
  if (stem == "lanemask")
    return laneMask(call, part);
  auto found = queries.find(stem);
  if (found == queries.end() || part == "w")
    return nullptr;
  return query(call, found->second, part.empty() ? 0 : part.front() - 'x');
}

/// All threads of the block take part, so the barrier's number makes no difference.
Value *blockBarrier(ImportedCall &call, StringRef name) {
  if (!name.ends_with(".all"))
    return nullptr;
  Value *barrier = BarrierCall::create(call, Who::AliveWorkGroup, Scope::WorkGroup, OrdersBoth);
  if (!name.consume_front("red."))
    return barrier;
  bool counts = name.starts_with("popc");
  CollectiveOp op = counts                    ? CollectiveOp::Reduce
                    : name.starts_with("and") ? CollectiveOp::All
                                              : CollectiveOp::Any;
  return call.asResult(CollectiveCall::create(call, op, Who::AliveWorkGroup,
                                              counts ? Combine::Add : Combine::None, call.truth(1)));
}

/// Such as "add.gen.i.cta.i32.p0". Clang uses `min` and `max` for unsigned numbers too, but NVPTX
/// compiles them as signed.
Value *scopedAtomic(ImportedCall &call, StringRef name) {
  static const StringMap<AtomicOp> operations{{"add", AtomicOp::Add},
                                              {"and", AtomicOp::And},
                                              {"or", AtomicOp::Or},
                                              {"xor", AtomicOp::Xor},
                                              {"min", AtomicOp::Min},
                                              {"max", AtomicOp::Max},
                                              {"inc", AtomicOp::IncrementWrap},
                                              {"dec", AtomicOp::DecrementWrap},
                                              {"exch", AtomicOp::Exchange},
                                              {"cas", AtomicOp::CompareExchange}};
  auto found = operations.find(name.split('.').first);
  if (found == operations.end())
    return nullptr;
  bool compares = found->second == AtomicOp::CompareExchange;
  return AtomicCall::create(call, found->second, MemoryOrder::Relaxed,
                            name.contains(".cta") ? Scope::WorkGroup : Scope::AllDevices, call.pointer(0),
                            call.number(compares ? 2 : 1), compares ? call.number(1) : nullptr);
}

Value *isInSpace(ImportedCall &call, StringRef name) {
  if (!is_contained({"global", "shared", "local"}, name))
    return nullptr;
  Value *pointer = call.pointer(0);
  FunctionCallee spaceOf =
      call.call.getModule()->getOrInsertFunction(SpaceOfCall::name, call.getInt32Ty(), pointer->getType());
  unsigned wanted = name == "global" ? GlobalSpace : name == "shared" ? LocalSpace : PrivateSpace;
  return call.CreateICmpEQ(call.CreateCall(spaceOf, pointer), call.getInt32(wanted));
}

Value *lowerIntrinsic(ImportedCall &call, StringRef name) {
  // The verifier has checked the types of the intrinsics that LLVM knows, and only of those.
  if (call.call.getIntrinsicID() == Intrinsic::not_intrinsic)
    return nullptr;
  if (name.consume_front("read.ptx.sreg."))
    return specialRegister(call, name);
  if (name.consume_front("barrier.cta."))
    return blockBarrier(call, name);
  if (name.consume_front("membar."))
    return FenceCall::create(call, MemoryOrder::SequentiallyConsistent,
                             name == "cta"  ? Scope::WorkGroup
                             : name == "gl" ? Scope::Device
                                            : Scope::AllDevices,
                             OrdersBoth);
  if (name.consume_front("atomic."))
    return scopedAtomic(call, name);
  if (name.consume_front("isspacep."))
    return isInSpace(call, name);
  if (name.starts_with("ldu.global."))
    return call.CreateLoad(call.type(), call.pointer(0));
  if (name == "nanosleep" || name == "reflect")
    return call.getInt32(0);
  if (Value *value = lowerWarpIntrinsic(call, name))
    return value;
  return lowerArithmeticIntrinsic(call, name);
}

} // namespace

void lowerNvvm(Module &module) {
  lowerCalls(module, "llvm.nvvm.", lowerIntrinsic);
  lowerCalls(module, "__nvvm_reflect",
             [](ImportedCall &call, StringRef) -> Value * { return call.getInt32(0); });
  lowerCalls(module, "vprintf", lowerVprintf);
  lowerCalls(module, "__assertfail", lowerAssertFail);
}

} // namespace picket::frontend
