#pragma once
#include "devices/check/KernelState.h"
#include "devices/check/Options.h"
#include "devices/jit/HostTarget.h"
#include "devices/jit/LoadedCode.h"
#include "ir/KernelModule.h"

namespace picket::check {

struct CompiledKernel {
  std::unique_ptr<KernelMap> map;
  std::unique_ptr<jit::LoadedCode> code;
  StartFunction start = nullptr;
};

/// Throws BuildFailed for a kernel that the checker cannot run.
CompiledKernel compile(const ir::KernelModule &program, const ir::Signature &kernel, const Options &options,
                       const jit::HostTarget &target);

} // namespace picket::check
