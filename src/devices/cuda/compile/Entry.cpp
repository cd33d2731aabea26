#include "devices/cuda/compile/Entry.h"

#include "devices/cuda/compile/Variant.h"
#include "ir/Model.h"
#include "ir/Rules.h"
#include "support/Error.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace picket::cuda {
namespace {

constexpr size_t maxStaticLocalBytes = 48 << 10;
constexpr StringLiteral dynamicBlockName = "dynamic_local";

bool isLocalPointer(const Argument &argument) {
  return argument.getType()->isPointerTy() && argument.getType()->getPointerAddressSpace() == ir::LocalSpace;
}

GlobalVariable *dynamicBlock(Module &module) {
  // LLVM would take a variable's size for the bound of what is reached through it, but not that of an empty
  // declaration.
  auto *block = new GlobalVariable(module, ArrayType::get(Type::getInt8Ty(module.getContext()), 0), false,
                                   GlobalValue::ExternalLinkage, nullptr, dynamicBlockName, nullptr,
                                   GlobalValue::NotThreadLocal, ir::LocalSpace);
  block->setAlignment(Align(localAlignment));
  return block;
}

void replace(GlobalVariable &variable, GlobalVariable &block, size_t offset) {
  IRBuilder<> builder(block.getContext());
  variable.replaceAllUsesWith(builder.CreatePtrAdd(&block, builder.getInt64(offset)));
  variable.eraseFromParent();
}

/// All variables without a size name the same memory, which LLVM must not take for separate objects.
GlobalVariable *mergeUnsizedVariables(Module &module) {
  GlobalVariable *block = dynamicBlock(module);
  for (GlobalVariable &variable : make_early_inc_range(module.globals()))
    if (&variable != block && variable.getAddressSpace() == ir::LocalSpace && variable.isDeclaration())
      replace(variable, *block, 0);
  return block;
}

} // namespace

Function &makeEntry(Function &kernel) {
  LLVMContext &context = kernel.getContext();
  SmallVector<Type *> types;
  SmallVector<AttributeSet> attributes;
  for (const Argument &argument : kernel.args()) {
    bool local = isLocalPointer(argument);
    types.push_back(local ? Type::getInt32Ty(context) : argument.getType());
    attributes.push_back(local ? AttributeSet() : kernel.getAttributes().getParamAttrs(argument.getArgNo()));
  }
  types.push_back(ArrayType::get(Type::getInt64Ty(context), sizeof(LaunchFacts) / sizeof(uint64_t)));

  Function *entry = Function::Create(FunctionType::get(Type::getVoidTy(context), types, false),
                                     Function::ExternalLinkage, "", kernel.getParent());
  entry->takeName(&kernel);
  entry->setCallingConv(CallingConv::PTX_Kernel);
  entry->setAttributes(AttributeList::get(context, {}, {}, attributes));
  for (StringRef mode : {"denormal-fp-math", "denormal-fp-math-f32"})
    if (kernel.hasFnAttribute(mode))
      entry->addFnAttr(kernel.getFnAttribute(mode));
  ir::addRules(*entry, ir::ownRules(kernel));
  entry->setConvergent();
  entry->setDoesNotThrow();
  entry->splice(entry->begin(), &kernel);

  GlobalVariable *block = mergeUnsizedVariables(*entry->getParent());
  IRBuilder<> builder(&*entry->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (auto [old, made] : zip(kernel.args(), entry->args())) {
    made.takeName(&old);
    Value *value = &made;
    if (isLocalPointer(old)) {
      // The mask changes nothing, but shows the alignment to the passes that merge accesses.
      Value *offset = builder.CreateAnd(value, 0x100000 - localAlignment);
      value = builder.CreatePtrAdd(block, builder.CreateZExt(offset, builder.getInt64Ty()));
    }
    old.replaceAllUsesWith(value);
  }
  kernel.eraseFromParent();
  return *entry;
}

void boundGroupSize(Function &entry, const Variant &variant) {
  if (const std::optional<ir::Size3> &size = variant.groupSize)
    entry.addFnAttr("nvvm.reqntid", formatv("{0},{1},{2}", (*size)[0], (*size)[1], (*size)[2]).str());
  else
    entry.addFnAttr("nvvm.maxntid", std::to_string(variant.groupLimit));
}

Value *launchFact(IRBuilderBase &builder, size_t offset) {
  Function *entry = builder.GetInsertBlock()->getParent();
  ensure(entry->getCallingConv() == CallingConv::PTX_Kernel, "only an entry has the launch's facts");
  return builder.CreateExtractValue(entry->getArg(entry->arg_size() - 1), offset / sizeof(uint64_t));
}

size_t placeLocalVariables(Function &entry) {
  Module &module = *entry.getParent();
  const DataLayout &layout = module.getDataLayout();
  SmallVector<std::pair<GlobalVariable *, size_t>> moved;
  size_t staticBytes = 0;
  size_t movedBytes = 0;
  for (GlobalVariable &variable : module.globals()) {
    if (variable.getAddressSpace() != ir::LocalSpace || variable.isDeclaration())
      continue;
    size_t bytes = layout.getTypeAllocSize(variable.getValueType());
    Align alignment = std::max(layout.getPreferredAlign(&variable),
                               commonAlignment(Align(vectorAlignment), PowerOf2Ceil(bytes)));
    variable.setAlignment(alignment);
    variable.setInitializer(UndefValue::get(variable.getValueType()));
    // The assembler chooses the order, so any variable may need padding.
    if (size_t padded = bytes + alignment.value(); staticBytes + padded <= maxStaticLocalBytes) {
      staticBytes += padded;
    } else {
      moved.emplace_back(&variable, alignTo(movedBytes, alignment));
      movedBytes = moved.back().second + bytes;
    }
  }
  if (moved.empty())
    return 0;

  movedBytes = alignTo(movedBytes, localAlignment);
  auto isUnsized = [](const GlobalVariable &variable) {
    return variable.getAddressSpace() == ir::LocalSpace && variable.isDeclaration();
  };
  GlobalVariable &launchPart = *find_if(module.globals(), isUnsized);
  GlobalVariable *block = dynamicBlock(module);
  replace(launchPart, *block, movedBytes);
  for (auto [variable, offset] : moved)
    replace(*variable, *block, offset);
  return movedBytes;
}

} // namespace picket::cuda
