#include "Evaluate.h"

namespace picket::test {

void expectFacts(TestDevice &device, const std::string &setUp, const std::vector<std::string> &facts,
                 size_t groupSize) {
  std::string source = enableHalf + R"(
    bool sameBytes(const void *a, const void *b, int count) {
      bool same = true;
      for (int i = 0; i < count; ++i)
        same &= ((const char *)a)[i] == ((const char *)b)[i];
      return same;
    }
    #define SAME(a, b) ({ __auto_type left = (a); __typeof__(left) right = (b); sameBytes(&left, &right, sizeof left); })
    kernel void k(global int *memory, global int *holds) {
      holds += get_global_id(0);
      memory += 128 * get_group_id(0);
  )" + setUp + "\n";
  for (const std::string &fact : facts)
    source += "*holds = (" + fact + ") != 0; holds += get_global_size(0);\n";
  size_t items = 2 * groupSize;
  Buffer<int> holds(device, facts.size() * items, 0);
  device.build(source + "}", "-cl-std=CL3.0 -w")
      .run(Global(items), Group(groupSize), Buffer<int>(device, 256, 0), holds);

  std::vector<int> results = holds.read();
  for (size_t fact = 0; fact < facts.size(); ++fact) {
    auto first = results.begin() + fact * items, wrong = std::find(first, first + items, 0);
    EXPECT_TRUE(wrong == first + items) << facts[fact] << " is false in work-item " << wrong - first;
  }
}

} // namespace picket::test
