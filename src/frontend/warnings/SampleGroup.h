#pragma once
// Works out what an index or a condition is for each work-item of one typical group.
//
// Comparing expressions would take `y[i]` in two loops for different elements, and `i - lid` for something
// that varies. Computing them does not. Loops are taken in their first iteration, and the kernel's arguments
// are large numbers that have nothing to do with each other.

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <bitset>
#include <map>

namespace picket::frontend {

class SampleGroup {
public:
  static constexpr size_t size = 256;
  using Items = std::bitset<size>;

  /// What a value was computed from, as bits.
  enum Source : unsigned {
    LocalId = 1,
    GlobalId = 2,
    Argument = 4,
    Memory = 8,   ///< Its numbers only tell equal values from different ones.
    Unknown = 16, ///< Its numbers mean nothing.
  };

  struct Values {
    std::array<int64_t, size> of{}; ///< A pointer is its offset in its object.
    unsigned sources = 0;

    bool variesAmongFirst(size_t count) const;
  };

  struct Reach {
    Items items;
    bool dependsOnData = false; ///< Such conditions have been taken to hold.
  };

  /// The function's variables must be in registers.
  SampleGroup(llvm::Function &function, bool isKernel);

  const Values &valuesOf(const llvm::Value *value);

  /// Who passes the branches that lead to the block.
  Reach reachOf(const llvm::BasicBlock &block);

  const llvm::DominatorTree dominators;
  const llvm::LoopInfo loops;

private:
  Values compute(const llvm::Value *value);
  Values ofQuery(const llvm::CallInst &call) const;
  Values ofAddress(const llvm::GEPOperator &step);
  Values ofOperation(const llvm::Instruction &operation);

  bool isKernel;
  std::array<int64_t, 3> extent{size, 1, 1};
  std::map<const llvm::Value *, Values> known;
  unsigned depth = 0;
};

} // namespace picket::frontend
