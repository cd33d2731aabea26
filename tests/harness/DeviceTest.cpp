#include "harness/DeviceTest.h"

namespace picket::test {

Kernel::Kernel(TestDevice &device, runtime::Program program, std::string name, std::string log)
    : program(std::move(program)), name(std::move(name)), log(std::move(log)), device(&device) {}

void Kernel::run(const runtime::Grid &grid, std::vector<runtime::KernelArgument> arguments) const {
  device->run(runtime::launch(code(), grid, std::move(arguments)));
}

Kernel TestDevice::build(const std::string &source, const std::string &options) {
  return build(frontend::Source{.contents = source, .options = frontend::splitOptions(options)});
}

Kernel TestDevice::build(const frontend::Source &source) {
  frontend::Compiled compiled = frontend::build(source);
  const std::vector<ir::Signature> &kernels = compiled.module.kernels();
  return {*this, {runtime, compiled.module}, kernels.empty() ? "" : kernels.front().name, compiled.log};
}

void TestDevice::run(runtime::Work work) {
  queue.enqueue(std::move(work));
  queue.finish();
}

} // namespace picket::test
