// What a kernel may not do is an error at compile time, at the line that does it.
// RUN: not %kernels -O0 -ferror-limit=0 -fno-caret-diagnostics -S %s -o %t 2>&1 | FileCheck %s
// RUN: not %kernels -O2 -ferror-limit=0 -fno-caret-diagnostics -S %s -o %t 2>&1 | FileCheck %s

#include <picket/picket.h>

#include <array>
#include <optional>
#include <variant>

int counter;
extern const int elsewhere;
int declaredOnly(int);
struct Shape {
  virtual int area() const = 0;
};
struct Square : Shape {
  // CHECK-DAG: refusals.cpp:[[@LINE+1]]:{{.*}}error: a kernel cannot make an object that has virtual functions
  Square() {}
  int area() const override { return 1; }
};
// CHECK-DAG: refusals.cpp:[[@LINE+1]]:{{.*}}error: a kernel cannot recurse, as 'factorial(int)' does here
int factorial(int n) { return n ? n * factorial(n - 1) : 1; }
int twice(int n) { return 2 * n; }
// CHECK-DAG: refusals.cpp:[[@LINE+1]]:{{.*}}error: a kernel cannot use the mutable host variable 'counter'
int next() { return ++counter; }

void launchAll(picket::device device, picket::view<int> out, int *host, picket::view<Shape *> shapes) {
  const picket::range one(1);
  using picket::item;
  int local = 0;
  std::optional<picket::view<int>> perhaps;
  std::variant<double, int *> either = host;
  std::variant<std::array<long, 4>, picket::view<int>> wide = out;

  // CHECK-DAG: refusals.cpp:[[@LINE+1]]:{{.*}}error: a kernel cannot capture 'host', which refers to host memory
  device.launch(one, [=](item) { out[0] = *host; });
  // CHECK-DAG: refusals.cpp:[[@LINE+1]]:{{.*}}error: a kernel cannot capture 'local', which refers to host memory
  device.launch(one, [out, &local](item) { out[0] = local; });
  // CHECK-DAG: refusals.cpp:[[@LINE+1]]:{{.*}}error: a kernel cannot capture 'perhaps', which holds a view in a union
  device.launch(one, [perhaps](item) { (*perhaps)[0] = 1; });
  // CHECK-DAG: refusals.cpp:[[@LINE+1]]:{{.*}}error: a kernel cannot capture 'either', which refers to host memory
  device.launch(one, [out, either](item) { out[0] = either.index(); });
  // CHECK-DAG: refusals.cpp:[[@LINE+1]]:{{.*}}error: a kernel cannot capture 'wide', which holds a view in a union
  device.launch(one, [out, wide](item) { out[0] = wide.index(); });
  // CHECK-DAG: refusals.cpp:[[@LINE+1]]:{{[0-9]+}}: note: called from here
  device.launch(one, [out](item) { out[0] = next(); });
  // CHECK-DAG: refusals.cpp:[[@LINE+1]]:{{.*}}error: a kernel cannot use the constant 'elsewhere'
  device.launch(one, [out](item) { out[0] = elsewhere; });
  // CHECK-DAG: refusals.cpp:[[@LINE+1]]:{{.*}}error: a kernel cannot throw an exception
  device.launch(one, [](item) { throw 1; });
  // CHECK-DAG: array:{{.*}}error: a kernel cannot throw an exception
  // CHECK-DAG: refusals.cpp:[[@LINE+1]]:{{[0-9]+}}: note: called from here
  device.launch(one, [out](item) { out[0] = std::array{1, 2}.at(out[1]); });
  // CHECK-DAG: refusals.cpp:[[@LINE+1]]:{{.*}}error: a kernel cannot make a virtual call
  device.launch(one, [out, shapes](item) { out[0] = shapes[0]->area(); });
  device.launch(one, [out](item) { out[0] = Square().area(); });
  // CHECK-DAG: refusals.cpp:[[@LINE+1]]:{{.*}}error: a kernel cannot call 'declaredOnly(int)', which has no body
  device.launch(one, [out](item) { out[0] = declaredOnly(1); });
  device.launch(one, [out](item) { out[0] = factorial(out[1]); });
  // CHECK-DAG: refusals.cpp:[[@LINE+1]]:{{.*}}error: a kernel cannot take the address of the function 'twice(int)'
  device.launch(one, [out](item) { out[0] = std::invoke(twice, 1); });
  // CHECK-DAG: refusals.cpp:[[@LINE+1]]:{{.*}}error: a kernel cannot allocate memory
  device.launch(one, [out](item) { out[0] = *new int(1); });
  // CHECK-DAG: refusals.cpp:[[@LINE+1]]:{{.*}}error: a kernel cannot use 'long double'
  device.launch(one, [out](item) { out[0] *= 0.5L; });
  // CHECK-DAG: refusals.cpp:[[@LINE+1]]:{{.*}}error: a kernel cannot hold inline assembly
  device.launch(one, [](item) { asm volatile("nop"); });
}
