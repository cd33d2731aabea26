// The Clang pass plugin. It runs before any optimization, so that a kernel is the same at every -O level and
// the checker sees it as written. It only copies, validates and embeds: src/frontend/cpp does the rest at run
// time.

#include "Captures.h"
#include "Extraction.h"
#include "Validation.h"
#include "frontend/cpp/Lifted.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>

using namespace llvm;

namespace picket::plugin {
namespace {

void report(const Function &entry, const Problem &problem) {
  std::string text = problem.message;
  if (problem.places.empty())
    text += " (compile with -g to learn the line)";
  else
    for (const DebugLoc &call : drop_begin(problem.places))
      text += formatv("\n{0}:{1}:{2}: note: called from here", call->getFilename(), call.getLine(),
                      call.getCol());
  entry.getContext().diagnose(
      DiagnosticInfoUnsupported(entry, text, problem.places.empty() ? DebugLoc() : problem.places.front()));
}

/// Makes a `picket::detail::kernel_image`.
Constant *embed(const Module &kernel, Module &host) {
  std::string bitcode;
  raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(kernel, stream);

  IRBuilder<> builder(host.getContext());
  Constant *bytes = ConstantDataArray::getString(host.getContext(), bitcode, /*AddNull=*/false);
  auto *stored =
      new GlobalVariable(host, bytes->getType(), true, GlobalValue::PrivateLinkage, bytes, "picket_bitcode");
  stored->setAlignment(Align(4));
  Constant *image = ConstantStruct::getAnon({builder.getInt64(frontend::cpp::liftedVersion), stored,
                                             builder.getInt64(bitcode.size()),
                                             ConstantPointerNull::get(builder.getPtrTy())});
  return new GlobalVariable(host, image->getType(), false, GlobalValue::PrivateLinkage, image,
                            "picket_kernel");
}

Constant *liftKernel(Function &entry) {
  std::unique_ptr<Module> kernel = extract(entry);
  Function &copy = *kernel->getFunction(entry.getName());
  std::vector<Problem> problems = describeCaptures(copy);
  append_range(problems, validate(copy));
  for (const Problem &problem : problems)
    report(entry, problem);
  copy.setName(frontend::cpp::entryName);
  return embed(*kernel, *entry.getParent());
}

void liftKernels(Function &lift) {
  // Kernels are copied before any call is replaced, so that one which launches another is noticed.
  SmallVector<std::pair<CallInst *, Constant *>> lifted;
  for (User *user : to_vector(lift.users()))
    if (auto *call = dyn_cast<CallInst>(user))
      lifted.emplace_back(call, liftKernel(*cast<Function>(call->getArgOperand(0))));
  for (auto [call, image] : lifted) {
    call->replaceAllUsesWith(image);
    call->eraseFromParent();
  }
}

/// Host code keeps the functions that kernels call, since another file may call them too.
void defineForHost(Function &intrinsic) {
  IRBuilder<> builder(BasicBlock::Create(intrinsic.getContext(), "", &intrinsic));
  builder.CreateCall(intrinsic.getParent()->getOrInsertFunction("picketOutsideKernel", builder.getVoidTy()));
  builder.CreateUnreachable();
  intrinsic.setLinkage(GlobalValue::InternalLinkage);
  intrinsic.setSubprogram(nullptr);
  intrinsic.setUWTableKind(UWTableKind::Default);
}

struct LiftKernels : PassInfoMixin<LiftKernels> {
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &host, ModuleAnalysisManager &analyses) {
    Function *lift = host.getFunction("picket.cpp.lift");
    if (lift)
      liftKernels(*lift);
    for (Function &function : host)
      if (&function != lift && function.isDeclaration() && function.getName().starts_with("picket."))
        defineForHost(function);
    // Even at -O0, the host need not compile what only kernels call.
    if (lift)
      GlobalDCEPass().run(host, analyses);
    return PreservedAnalyses::none();
  }
};

} // namespace
} // namespace picket::plugin

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Picket", "1", [](PassBuilder &builder) {
            builder.registerPipelineStartEPCallback([](ModulePassManager &passes, OptimizationLevel) {
              passes.addPass(picket::plugin::LiftKernels());
            });
          }};
}
