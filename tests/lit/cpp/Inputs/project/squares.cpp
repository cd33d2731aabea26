#include <picket/picket.h>

#include <cstdio>

int main() {
  picket::device device;
  picket::buffer<int> squares(device, 10);
  device.launch(picket::range(10), [out = squares.view()](picket::item it) {
    out[it.global_id()] = it.global_id() * it.global_id();
  });
  std::printf("%d\n", squares.read()[9]);
}
