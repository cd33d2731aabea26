#include "builtins/families/WorkItems.h"

using namespace llvm;
using picket::ir::Query;

namespace picket::builtins {
namespace {

Expr askDimension(const Call &call, Query query, int beyond) {
  const auto *fixed = dyn_cast<ConstantInt>(call[0].value());
  if (fixed && fixed->getValue().ult(3))
    return ask(call, query, fixed->getZExtValue());
  Expr answer = beyond;
  for (unsigned dimension : {2, 1, 0})
    answer = select(call[0] == dimension, ask(call, query, dimension), answer);
  return answer;
}

} // namespace

Expr linearId(const Call &call, Query size, function_ref<Expr(unsigned)> id) {
  return (id(2) * ask(call, size, 1) + id(1)) * ask(call, size, 0) + id(0);
}

void addWorkItemFunctions(Table &table) {
  auto byDimension = [&](StringRef name, Query query, int beyond) {
    table.add(name, "i", [=](const Call &call) { return askDimension(call, query, beyond); });
  };
  byDimension("get_global_id", Query::GlobalId, 0);
  byDimension("get_local_id", Query::LocalId, 0);
  byDimension("get_group_id", Query::GroupId, 0);
  byDimension("get_global_offset", Query::GlobalOffset, 0);
  byDimension("get_global_size", Query::GlobalSize, 1);
  byDimension("get_local_size", Query::LocalSize, 1);
  byDimension("get_enqueued_local_size", Query::EnqueuedLocalSize, 1);
  byDimension("get_num_groups", Query::GroupCount, 1);

  auto plain = [&](StringRef name, Query query) {
    table.add(name, "", [=](const Call &call) { return ask(call, query).toInteger(32); });
  };
  plain("get_work_dim", Query::Dimensions);
  plain("get_sub_group_local_id", Query::Lane);
  plain("get_sub_group_id", Query::SubGroupId);
  plain("get_sub_group_size", Query::SubGroupSize);
  plain("get_num_sub_groups", Query::SubGroupCount);

  table.add("get_local_linear_id", "", [](const Call &call) {
    return linearId(call, Query::LocalSize, [&](unsigned d) { return ask(call, Query::LocalId, d); });
  });
  table.add("get_global_linear_id", "", [](const Call &call) {
    return linearId(call, Query::GlobalSize, [&](unsigned d) {
      return ask(call, Query::GlobalId, d) - ask(call, Query::GlobalOffset, d);
    });
  });
  plain("get_max_sub_group_size", Query::MaxSubGroupSize);
  table.add("get_enqueued_num_sub_groups", "", [](const Call &call) {
    auto size = [&](unsigned d) { return ask(call, Query::EnqueuedLocalSize, d); };
    Expr lanes = ask(call, Query::MaxSubGroupSize);
    return ((size(0) * size(1) * size(2) + lanes - 1) / lanes).toInteger(32);
  });
}

} // namespace picket::builtins
