#pragma once
#include "devices/check/Options.h"
#include "runtime/Device.h"

#include <functional>

namespace picket::check {

/// Gets what each launch has found, one launch at a time.
using Listener = std::function<void(const Report &)>;

std::unique_ptr<runtime::Device> createDevice(const Options &options, Listener listener);

/// With the options of the environment. It reports to `picket check`, or else on standard error.
std::unique_ptr<runtime::Device> createDevice();

} // namespace picket::check
