#pragma once
#include "runtime/Device.h"

namespace picket::runtime {

/// A kernel that is ready to launch on one device. It is cheap to copy, and keeps its program alive.
struct Kernel {
  Device *device = nullptr;
  std::shared_ptr<const ir::Signature> signature;
  std::shared_ptr<DeviceKernel> code;

  const KernelInfo &info() const { return code->info(); }
};

/// A module built for one device. It is cheap to copy, and copies share the module's global variables.
class Program {
public:
  /// Throws BuildFailed, with the text for the build log.
  Program(Device &device, const ir::KernelModule &module);

  Device &device() const { return *built->device; }
  const ir::KernelModule &module() const { return built->module; }

  /// Throws InvalidArgument, listing the kernels that there are, if none has this name.
  Kernel kernel(std::string_view name) const;

  std::optional<Variable> variable(std::string_view name) const { return built->executable->variable(name); }

private:
  struct Built {
    Device *device;
    ir::KernelModule module;
    std::unique_ptr<Executable> executable;
  };
  std::shared_ptr<const Built> built;
};

} // namespace picket::runtime
