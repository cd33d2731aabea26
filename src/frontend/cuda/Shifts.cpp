// C++ leaves a shift by the whole width undefined. Programs rely on what NVIDIA's GPUs do, as in
// `(1u << lanes) - 1`: all bits are shifted out. A constant amount must be mended in the syntax tree, since
// Clang folds such a shift to poison as it emits it.

#include "frontend/cuda/Steps.h"
#include "ir/Operations.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>

using namespace llvm;

namespace picket::frontend::cuda {
namespace {

class ConstantShifts : public clang::DynamicRecursiveASTVisitor {
public:
  explicit ConstantShifts(const clang::ASTContext &context) : context(context) {}

  bool VisitBinaryOperator(clang::BinaryOperator *shift) override {
    auto *assignment = dyn_cast<clang::CompoundAssignOperator>(shift);
    if (!(shift->isShiftOp() || shift->isShiftAssignOp()) || shift->isInstantiationDependent())
      return true;
    clang::QualType type = assignment ? assignment->getComputationLHSType() : shift->getType();
    clang::Expr::EvalResult amount;
    if (!type->isIntegerType() || !shift->getRHS()->EvaluateAsInt(amount, context))
      return true;
    unsigned width = context.getIntWidth(type);
    if (amount.Val.getInt().getLimitedValue() < width)
      return true;
    bool spreadsSign =
        type->isSignedIntegerType() && is_contained({clang::BO_Shr, clang::BO_ShrAssign}, shift->getOpcode());
    if (!spreadsSign)
      shift->setOpcode(assignment ? clang::BO_AndAssign : clang::BO_And);
    shift->setRHS(clang::IntegerLiteral::Create(context, APInt(width, spreadsSign ? width - 1 : 0), type,
                                                shift->getRHS()->getExprLoc()));
    return true;
  }

private:
  const clang::ASTContext &context;
};

Value *clampedShift(BinaryOperator &shift) {
  IRBuilder<> builder(&shift);
  Type *type = shift.getType();
  Value *amount = shift.getOperand(1);
  Constant *most = ConstantInt::get(type, type->getScalarSizeInBits() - 1);
  if (shift.getOpcode() == Instruction::AShr)
    return builder.CreateAShr(shift.getOperand(0),
                              builder.CreateBinaryIntrinsic(Intrinsic::umin, amount, most));
  return builder.CreateSelect(builder.CreateICmpULE(amount, most),
                              builder.CreateBinOp(shift.getOpcode(), shift.getOperand(0), amount),
                              Constant::getNullValue(type));
}

} // namespace

void defineConstantShifts(clang::Decl &declaration) {
  const clang::ASTContext &context = declaration.getASTContext();
  if (!context.getSourceManager().isInSystemHeader(declaration.getLocation()))
    ConstantShifts(context).TraverseDecl(&declaration);
}

void defineVariableShifts(Module &module) {
  for (Function &function : module)
    for (BinaryOperator *operation : ir::collect<BinaryOperator>(function))
      if (operation->isShift() && !isa<Constant>(operation->getOperand(1))) {
        operation->replaceAllUsesWith(clampedShift(*operation));
        operation->eraseFromParent();
      }
}

} // namespace picket::frontend::cuda
