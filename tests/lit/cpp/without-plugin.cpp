// Building without the plugin, and capturing a container, are errors that name the line of the launch.
// RUN: not %plain -fsyntax-only %s 2>&1 | FileCheck %s

#include <picket/picket.h>

int main() {
  // CHECK: error: {{.*}}call picket_enable_kernels
  // CHECK: without-plugin.cpp:[[@LINE+2]]:
  // CHECK: error: {{.*}}capture buffer.view(), not the buffer or a container
  picket::device().launch(picket::range(1), [values = std::vector<int>()](picket::item) {});
}
