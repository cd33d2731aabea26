#include "devices/cpu/run/CpuProgram.h"

#include "builtins/HostMath.h"
#include "devices/jit/CodeGeneration.h"
#include "support/Error.h"

#include <llvm/Target/TargetMachine.h>

#include <cstdio>
#include <thread>

namespace picket::cpu {
namespace {

void print(const LaunchRecord *record, const std::byte *arguments, uint32_t bytes) noexcept {
  std::string text = static_cast<const ir::PrintFormats *>(record->printer)->format({arguments, bytes});
  std::fwrite(text.data(), 1, text.size(), stdout);
}

void relax() noexcept { std::this_thread::yield(); }

} // namespace

CpuKernel::CpuKernel(const CpuProgram &program, const ir::Signature &signature, const KernelTraits &traits,
                     size_t maxGroupSize)
    : program(program), signature(signature), traits(traits), offsets(argumentOffsets(signature)),
      kernelInfo{.maxGroupSize = maxGroupSize,
                 .preferredGroupSize = preferredGroupSize,
                 .subGroupSize = traits.subGroupSize,
                 .localBytes = signature.staticLocalBytes} {}

const Runner &CpuKernel::runnerFor(const Variant &variant) {
  std::lock_guard lock(compiling);
  auto found = runners.find(variant);
  if (found == runners.end())
    found = runners.emplace(variant, program.compile(signature, variant)).first;
  return found->second;
}

CpuProgram::CpuProgram(const ir::KernelModule &source, const CompileOptions &options, size_t maxGroupSize)
    : module(source), options(options), variables(module, options.target) {
  ir::OwnedModule loaded = module.load();
  formats.emplace(*loaded);
  for (const ir::Signature &signature : module.kernels())
    kernels.try_emplace(signature.name, *this, signature, traitsOf(*loaded->getFunction(signature.name)),
                        maxGroupSize);
}

runtime::DeviceKernel &CpuProgram::kernel(std::string_view name) {
  auto found = kernels.find(name);
  ensure(found != kernels.end(), "a kernel that the module lacks");
  return found->second;
}

Runner CpuProgram::compile(const ir::Signature &signature, const Variant &variant) const {
  std::unique_ptr<llvm::TargetMachine> machine = options.target.makeMachine();
  Lowered lowered = lower(module, signature, variant, options, *machine);
  auto code = std::make_unique<jit::LoadedCode>(
      jit::emitObject(*lowered.module, *machine), [&](std::string_view name) {
        if (name == printSymbol || name == relaxSymbol)
          return name == printSymbol ? reinterpret_cast<void *>(&print) : reinterpret_cast<void *>(&relax);
        void *variable = variables.resolve(name);
        return variable ? variable : builtins::hostMathSymbol(name);
      });
  auto *run = reinterpret_cast<GroupRunner *>(code->address(runnerSymbol));
  return {std::move(code), run, lowered.facts};
}

} // namespace picket::cpu
