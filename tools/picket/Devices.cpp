#include "Command.h"
#include "runtime/Device.h"

#include <llvm/Support/FormatVariadic.h>

namespace picket::tool {
namespace {

using runtime::DeviceKind;

class Devices : public Command {
  Usage usage() override {
    return {.name = "devices",
            .summary = "List the devices, the default one first",
            .details = "PICKET_DEVICE=cpu|cuda|check shows only that kind. 'check' is listed only then."};
  }

  int run(const std::vector<std::string> &) override {
    if (runtime::devices().empty()) {
      llvm::errs() << "picket: no device found\n";
      return 1;
    }
    for (const runtime::Device *device : runtime::devices()) {
      const runtime::DeviceInfo &info = device->info();
      const char *kind = info.kind == DeviceKind::Cpu    ? "cpu"
                         : info.kind == DeviceKind::Cuda ? "cuda"
                                                         : "check";
      llvm::outs() << llvm::formatv("{0,-6}{1}\n      {2} compute units, {3:f1} GiB of memory, "
                                    "groups of up to {4} work-items with {5} KiB of local memory\n",
                                    kind, info.name, info.computeUnits, double(info.memoryBytes) / (1 << 30),
                                    info.maxGroupSize, info.localBytes >> 10);
    }
    return 0;
  }
};

} // namespace

std::unique_ptr<Command> devicesCommand() { return std::make_unique<Devices>(); }

} // namespace picket::tool
