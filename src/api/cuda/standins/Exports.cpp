// The symbols of `picket cc`'s headers that only lead to another function: the driver API, which is the
// stand-in's, and the forms for a thread's own default stream. The headers define them as they are included.

#include "api/cuda/ThreadStream.h"
#include "api/cuda/standins/StandIns.h"

namespace picket::cudart {
namespace {

Call driverFunction(const char *symbol, int (*refuse)()) {
  Call found = findCall(StandIn::Driver, symbol);
  return found ? found : reinterpret_cast<Call>(refuse);
}

} // namespace
} // namespace picket::cudart

// A tail call leaves the arguments and the result alone, so it needs no function's type.
#define PICKET_JUMP(symbol, ...)                                                                             \
  ;                                                                                                          \
  static const picket::cudart::Call targetOf##symbol = __VA_ARGS__;                                          \
  void jumpTo##symbol() __asm__("picket_" #symbol);                                                          \
  void jumpTo##symbol() { [[clang::musttail]] return targetOf##symbol(); }
#define PICKET_DEFINE_PER_THREAD(name)                                                                       \
  PICKET_JUMP(name##_ptsz, reinterpret_cast<picket::cudart::Call>(picket::cudart::onThreadStream<name>(name)))
#define PICKET_DEFINE_DRIVER(symbol)                                                                         \
  PICKET_JUMP(symbol, picket::cudart::driverFunction(                                                        \
                          #symbol, [] { return refuseCall(picket::cudart::StandIn::Driver, #symbol); }))
#include <picket/cuda/cuda.h>
