// NVVM's warp barrier, shuffles, votes, matches and reductions.

#include "frontend/llvm/Nvvm.h"

using namespace llvm;

namespace picket::frontend {
namespace {

using namespace ir;

/// The `sync` forms name their lanes in a first operand. The old ones take the active lanes.
class WarpCall {
public:
  WarpCall(ImportedCall &call, bool hasMask)
      : call(call), first(hasMask ? 1 : 0), mask(hasMask ? call.word(0) : nullptr) {}

  /// PTX's last operand holds a lane at which to clamp, and above it a mask of the bits that tell segments
  /// apart.
  Value *shuffle(StringRef mode) {
    Value *lane = call.CreateTrunc(QueryCall::create(call, Query::Lane), call.getInt32Ty());
    Value *offset = call.CreateAnd(call.word(first + 1), 31);
    Value *segment = call.CreateAnd(call.CreateLShr(call.word(first + 2), 8), 31);
    auto inSegment = [&](Value *low) {
      return call.CreateOr(call.CreateAnd(lane, segment), call.CreateAnd(low, call.CreateXor(segment, 31)));
    };
    Value *bound = inSegment(call.word(first + 2));
    Value *source = mode == "up"     ? call.CreateSub(lane, offset)
                    : mode == "down" ? call.CreateAdd(lane, offset)
                    : mode == "bfly" ? call.CreateXor(lane, offset)
                                     : inSegment(offset);
    Value *inRange = mode == "up" ? call.CreateICmpSGE(source, bound) : call.CreateICmpSLE(source, bound);
    Value *value =
        collective(CollectiveOp::Shuffle, call.number(first), call.CreateSelect(inRange, source, lane));
    return call.type()->isStructTy() ? pair(value, inRange) : value;
  }

  Value *vote(StringRef kind) {
    Value *predicate = call.truth(first);
    if (kind == "uni")
      return call.CreateICmpEQ(collective(CollectiveOp::All, predicate),
                               collective(CollectiveOp::Any, predicate));
    return call.asResult(collective(kind == "all"   ? CollectiveOp::All
                                    : kind == "any" ? CollectiveOp::Any
                                                    : CollectiveOp::Ballot,
                                    predicate));
  }

  Value *lanes() { return collective(CollectiveOp::Ballot, call.getInt32(1)); }

  Value *match(bool all) {
    Value *equals = call.CreateTrunc(collective(CollectiveOp::Match, call.number(first)), call.getInt32Ty());
    if (!all)
      return equals;
    Value *same = call.CreateICmpEQ(equals, lanes());
    return pair(call.CreateSelect(same, equals, call.getInt32(0)), same);
  }

private:
  ImportedCall &call;
  unsigned first;
  Value *mask;

  Value *collective(CollectiveOp op, Value *value, Value *operand = nullptr) {
    return CollectiveCall::create(call, op, mask ? Who::MaskedLanes : Who::ActiveLanes, Combine::None, value,
                                  operand, mask);
  }

  Value *pair(Value *value, Value *flag) {
    return call.CreateInsertValue(call.CreateInsertValue(PoisonValue::get(call.type()), value, 0), flag, 1);
  }
};

Value *reduce(ImportedCall &call, StringRef name) {
  static const StringMap<Combine> combines{
      {"add", Combine::Add}, {"min", Combine::Min},          {"max", Combine::Max},
      {"and", Combine::And}, {"umin", Combine::UnsignedMin}, {"umax", Combine::UnsignedMax},
      {"or", Combine::Or},   {"xor", Combine::Xor},          {"fmin", Combine::Min},
      {"fmax", Combine::Max}};
  auto found = combines.find(name);
  if (found == combines.end())
    return nullptr;
  return CollectiveCall::create(call, CollectiveOp::Reduce, Who::MaskedLanes, found->second, call.number(0),
                                nullptr, call.word(1));
}

} // namespace

Value *lowerWarpIntrinsic(ImportedCall &call, StringRef name) {
  if (name == "bar.warp.sync")
    return BarrierCall::create(call, Who::MaskedLanes, Scope::SubGroup, OrdersBoth, call.word(0));
  if (name == "activemask")
    return WarpCall(call, false).lanes();
  if (name.consume_front("shfl.")) {
    bool hasMask = name.consume_front("sync.");
    return WarpCall(call, hasMask).shuffle(name.split('.').first);
  }
  if (name.consume_front("vote.")) {
    bool hasMask = name.consume_back(".sync");
    return WarpCall(call, hasMask).vote(name);
  }
  if (name.consume_front("match."))
    return WarpCall(call, true).match(name.starts_with("all"));
  return name.consume_front("redux.sync.") ? reduce(call, name) : nullptr;
}

} // namespace picket::frontend
