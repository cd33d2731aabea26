#pragma once
#include "builtins/Table.h"
#include "ir/Operations.h"

namespace picket::builtins {

inline Expr ask(const Call &call, ir::Query query, unsigned dimension = 0) {
  return {call.builder, ir::QueryCall::create(call.builder, query, dimension), false};
}

/// The position of the work-item `id` in a range of three dimensions whose size is the answer to `size`.
Expr linearId(const Call &call, ir::Query size, llvm::function_ref<Expr(unsigned)> id);

} // namespace picket::builtins
