// printf, program-scope variables, and programs of several units.
#include "harness/DeviceTest.h"
#include "support/Error.h"

using namespace picket;
using namespace picket::test;

namespace {

ir::KernelModule unit(const std::string &text) {
  return frontend::compile({.contents = text, .headers = {{"lib/twice.h", "int twice(int);"}}}).module;
}

std::string linkError(const std::vector<ir::KernelModule> &units) {
  try {
    frontend::link(units, frontend::LinkOutput::Program);
  } catch (const Error &error) {
    return error.kind() == ErrorKind::BuildFailed ? error.what() : "";
  }
  return "";
}

} // namespace

DEVICE_TEST(printf_takes_vectors_and_strings) {
  Kernel kernel = device.build(R"(
    kernel void k(int one) {
      constant char *format = "%s|%-4s|%.2s|%*d|%%\n";
      printf(format, one ? "yes" : "no", "5%", "abc", 3, one);
      printf("%v4hhd %#v2hx %.1v3hlf %v2lu\n", (char4)(1, -2, 3, 4), (short2)(-1, 16), (float3)(1, 2.5f, 3), (ulong2)-one);
      printf("%c %+05d %hhu %e %g %a\n", 'x', one, 257, 1.5f, INFINITY, 0.25);
    })",
                               "-w");
  testing::internal::CaptureStdout();
  kernel.run(Global(1), Group(1), 1);
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            "yes|5%  |ab|  1|%\n"
            "1,-2,3,4 0xffff,0x10 1.0,2.5,3.0 18446744073709551615,18446744073709551615\n"
            "x +0001 1 1.500000e+00 inf 0x1p-2\n");
}

DEVICE_TEST(program_scope_variables_outlive_a_launch) {
  Kernel kernel = device.build(R"(
    global int counts[2] = {0, 40};
    global int *global chosen = &counts[1];
    kernel void bump() { static global int step; *chosen += ++step; }
    kernel void look(global int *out) { *out = counts[1]; })",
                               "-cl-std=CL3.0");
  Buffer<int> out(device, 1);
  kernel.run(Global(1), Group(1));
  kernel.run(Global(1), Group(1));
  kernel["look"].run(Global(1), Group(1), out);
  EXPECT_EQ(out.read().front(), 43);
}

DEVICE_TEST(units_call_each_others_functions_and_kernels) {
  std::vector parts{unit("int twice(int x) { return add_sat(x, x); }"),
                    unit("#include <lib/twice.h>\n kernel void inner(global int *p) { *p = twice(*p); }")};
  std::vector units{
      frontend::link(parts, frontend::LinkOutput::Library).module,
      unit("kernel void inner(global int *); kernel void outer(global int *p) { inner(p); inner(p); }")};
  std::string program = frontend::link(units, frontend::LinkOutput::Program).module.bitcode();
  Buffer<int> value(device, 1, 5);
  device.build({.language = frontend::Language::LlvmIr, .contents = program})["outer"].run(Global(1),
                                                                                           Group(1), value);
  EXPECT_EQ(value.read().front(), 20);

  EXPECT_THAT(linkError({parts[1]}),
              testing::HasSubstr("program.cl:2:42: error: the function 'twice' is not defined"));
  EXPECT_THAT(linkError({parts[0], parts[0]}), testing::HasSubstr("twice"));
}
