#pragma once
#include "builtins/Expr.h"

#include <llvm/ADT/StringMap.h>

#include <functional>

namespace picket::builtins {

/// One call of a built-in.
struct Call {
  llvm::IRBuilderBase &builder;
  llvm::Type *result;
  llvm::SmallVector<Expr, 6> operands;
  llvm::Type *pointee = nullptr; ///< Of the first operand.
  llvm::FastMathFlags liberties;
  llvm::MDNode *allowedError = nullptr; ///< The call's `!fpmath`.

  const Expr &operator[](size_t index) const { return operands[index]; }
  size_t size() const { return operands.size(); }
  unsigned resultBits() const { return result->getScalarSizeInBits(); }
  Expr number(auto value) const { return {builder, builder.getInt32(static_cast<unsigned>(value)), false}; }
};

/// The built-ins by name.
class Table {
public:
  using Emitter = std::function<Expr(const Call &)>;

  /// `operands` has a letter for each: `f` floating-point, `i` integer, `n` either, `p` pointer. Those after
  /// a `?` may be left out. The emitter of a `void` function returns `Expr()`.
  void add(const llvm::Twine &name, llvm::StringRef operands, Emitter emit);

  /// For an emitter that takes just the operands.
  template <class Formula>
    requires(!std::is_invocable_v<Formula, const Call &>)
  void add(const llvm::Twine &name, llvm::StringRef operands, Formula formula) {
    add(name, operands, spread(formula));
  }

  template <class Formula>
  static Emitter spread(Formula formula) {
    return [formula](const Call &call) {
      if constexpr (std::is_invocable_v<Formula, Expr>)
        return formula(call[0]);
      else if constexpr (std::is_invocable_v<Formula, Expr, Expr>)
        return formula(call[0], call[1]);
      else
        return formula(call[0], call[1], call[2]);
    };
  }

  void addIntrinsic(llvm::StringRef name, llvm::StringRef operands, llvm::Intrinsic::ID id);

  bool has(llvm::StringRef name) const { return overloads.contains(name); }
  const Emitter *find(llvm::StringRef name, llvm::ArrayRef<Expr> operands) const;

private:
  struct Overload {
    llvm::StringRef operands;
    Emitter emit;
  };
  llvm::StringMap<llvm::SmallVector<Overload, 1>> overloads;
};

// The families.
void addWorkItemFunctions(Table &table);
void addSynchronization(Table &table);
void addCollectives(Table &table);
void addMemoryFunctions(Table &table);
void addConversions(Table &table);
void addIntegerFunctions(Table &table);
void addRelationalFunctions(Table &table);
void addExactMathematics(Table &table);
void addInexactMathematics(Table &table);
void addGeometry(Table &table);

} // namespace picket::builtins
