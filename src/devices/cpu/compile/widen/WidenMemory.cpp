// Loads and stores whose lanes have different addresses.
//
// If the address has a short stride, each row's accesses lie in one *window* of memory, which is loaded or
// stored whole and permuted. Consecutive elements are the simplest case, and a `float4` for each lane is the
// same with four components. Anything else is a gather or a scatter.
//
// A masked load gives inactive lanes zero, which is free. If they were poison, LLVM 22's code generator could
// give one two values even after a freeze, and `testHint` would test one and hand on the other.

#include "devices/cpu/compile/OwnMemory.h"
#include "devices/cpu/compile/RowWalks.h"
#include "devices/cpu/compile/widen/Records.h"
#include "devices/cpu/compile/widen/Widening.h"
#include "devices/cpu/compile/widen/Window.h"
#include "ir/Model.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace llvm;

namespace picket::cpu {
namespace {

class Access {
public:
  Access(Widening &widening, Instruction &instruction)
      : w(widening), builder(w.builder), instruction(instruction),
        pointer(getLoadStorePointerOperand(&instruction)), type(getLoadStoreType(&instruction)),
        element(type->getScalarType()), shape(w.shapeOf(pointer)),
        elementBytes(instruction.getDataLayout().getTypeStoreSize(element)),
        components(type->isVectorTy() ? cast<FixedVectorType>(type)->getNumElements() : 1),
        alignment(commonAlignment(getLoadStoreAlignment(&instruction), elementBytes)) {}

  Value *load() {
    if (!hasPlainElements(instruction))
      return oneByOne();
    return byStride([&] { return loadStrided(); }, [&] { return gather(); });
  }

  void store() {
    Value *value = cast<StoreInst>(instruction).getValueOperand();
    if (shape.isUniform()) {
      // Any lane's value will do.
      Value *lane = w.firstActive();
      w.repeat(instruction, [&](Value *operand) { return w.lane(operand, lane); });
    } else if (!hasPlainElements(instruction)) {
      oneByOne();
    } else {
      byStride([&] { return storeStrided(value); }, [&] { return scatter(value); });
    }
  }

private:
  Value *oneByOne() {
    w.remark(instruction, "this access is atomic, volatile or of an odd type, and runs lane by lane");
    return w.replicate(instruction, false);
  }

  void remarkScattered(const Twine &why) {
    const Loop *loop = w.divergence.tree().loops().getLoopFor(instruction.getParent());
    if (loop && takesJoinedSteps(*loop) && components > 1)
      w.remark(instruction, "each work-item takes four steps along its row at once");
    else if (!loop || !takesLastSteps(*loop))
      w.remark(instruction, why);
  }

  Value *byStride(function_ref<Value *()> strided, function_ref<Value *()> irregular) {
    const char *kind = isa<LoadInst>(instruction) ? "gather" : "scatter";
    if (!shape.hasBases() || !w.options.debug.enabled("strided-access")) {
      remarkScattered(Twine(kind) + ": the addresses of neighbouring work-items have no fixed distance");
      return irregular();
    }
    bool nearlyAlways = shape.certainty != Shape::Sometimes;
    if (!nearlyAlways)
      w.remark(instruction, Twine(kind) + " where a test at run time finds the addresses unevenly spaced");
    prefetchAlongRows();
    return w.choose(w.holds(pointer), nearlyAlways, strided, [&] {
      return nearlyAlways || !w.affordsUnrolling() ? w.replicate(instruction, false) : irregular();
    });
  }

  Value *offsetBy(Value *address, int64_t bytes) {
    return bytes ? builder.CreatePtrAdd(address, builder.getInt64(bytes)) : address;
  }

  Value *component(Value *wide, unsigned index) {
    return type->isVectorTy() ? builder.CreateExtractValue(wide, index) : wide;
  }

  Value *fromComponents(function_ref<Value *(unsigned)> make) {
    if (!type->isVectorTy())
      return make(0);
    Value *wide = PoisonValue::get(wideType(type, w.layout.width));
    for (unsigned index = 0; index < components; ++index)
      wide = builder.CreateInsertValue(wide, make(index), index);
    return wide;
  }

  Value *fromRows(function_ref<Value *(unsigned)> make) {
    return concatenate(builder, map_to_vector(seq(w.layout.rows()), make));
  }

  Value *inRow(Value *vector, unsigned row) {
    return slice(builder, vector, row * w.layout.rowLength, w.layout.rowLength);
  }

  /// A row with no active lane may have any address, so it gets a harmless one.
  Value *safeBase(unsigned row) {
    Value *base = w.base(pointer, row);
    if (!w.mask || w.layout.rows() == 1)
      return base;
    return builder.CreateSelect(w.any(inRow(w.mask, row)), base, w.sink(base->getType()));
  }

  /// Which of a window's elements belong to active lanes. Null if all do.
  Value *windowMask(const Window &window, unsigned row, bool skipGaps) {
    if (!w.mask && !(skipGaps && window.hasGaps()))
      return nullptr;
    Value *lanes = inRow(w.mask ? w.mask : Constant::getAllOnesValue(w.maskType()), row);
    return permute(builder, lanes, Constant::getNullValue(lanes->getType()), window.size(),
                   [&](int offset) { return window.laneAt(offset).value_or(w.layout.rowLength); });
  }

  /// Whether the whole window may be read, and written back, whichever lanes are active. No other thread may
  /// write it meanwhile, and it must be there: one lane of the row is active, so the window reaches into an
  /// object, and the padding around that covers the rest.
  bool ownsWindow(const Window &window) const {
    return accessesOwnMemory(instruction) && (!w.mask || w.layout.rows() == 1) &&
           std::cmp_less_equal(window.size() * elementBytes, scratchPadding) &&
           !w.options.target.hasMaskRegisters();
  }

  Value *loadWindow(const Window &window, unsigned row, int64_t offset) {
    Value *address = offsetBy(w.base(pointer, row), offset + window.start() * elementBytes);
    Type *vector = FixedVectorType::get(element, window.size());
    // Gaps may be read, since they lie between elements that are. An inactive lane's element may be unmapped.
    Value *wanted = ownsWindow(window) ? nullptr : windowMask(window, row, false);
    if (wanted)
      return builder.CreateMaskedLoad(vector, address, alignment, wanted, Constant::getNullValue(vector));
    return builder.CreateAlignedLoad(vector, address, alignment);
  }

  Value *loadStrided() {
    if (shape.stride == 0)
      return fromComponents([&](unsigned index) {
        return fromRows([&](unsigned row) {
          Value *value =
              builder.CreateAlignedLoad(element, offsetBy(safeBase(row), index * elementBytes), alignment);
          return builder.CreateVectorSplat(w.layout.rowLength, value);
        });
      });
    std::optional<Window> window = Window::of(instruction, shape.stride, w.layout.rowLength);
    if (!window) {
      remarkScattered("gather: neighbouring work-items' addresses are " + Twine(shape.stride) +
                      " bytes apart");
      return gather();
    }
    if (prefersRecords() && window->components > 1)
      return gather();
    SmallVector<Value *> loaded(w.layout.rows());
    return fromComponents([&](unsigned index) {
      unsigned inWindow = index % window->components;
      return fromRows([&](unsigned row) {
        if (inWindow == 0)
          loaded[row] = loadWindow(*window, row, index * elementBytes);
        return permute(builder, loaded[row], nullptr, w.layout.rowLength,
                       [&](int lane) { return window->offsetOf(lane) + inWindow; });
      });
    });
  }

  void storeWindow(const Window &window, unsigned row, Value *wide) {
    auto parts =
        map_to_vector(seq(components), [&](unsigned index) { return inRow(component(wide, index), row); });
    Value *joined = concatenate(builder, parts);
    Value *value = permute(builder, joined, nullptr, window.size(), [&](int offset) {
      std::optional<int> lane = window.laneAt(offset);
      return lane ? (offset - window.offsetOf(*lane)) * static_cast<int>(w.layout.rowLength) + *lane
                  : PoisonMaskElem;
    });
    Value *address = offsetBy(w.base(pointer, row), window.start() * elementBytes);
    // Gaps must not be written back, since another thread may be writing them.
    Value *wanted = windowMask(window, row, true);
    if (wanted && !ownsWindow(window)) {
      builder.CreateMaskedStore(value, address, alignment, wanted);
      return;
    }
    // Without mask registers, a masked store can take a dozen cycles.
    if (wanted)
      value = builder.CreateSelect(wanted, value,
                                   builder.CreateAlignedLoad(value->getType(), address, alignment));
    builder.CreateAlignedStore(value, address, alignment);
  }

  Value *storeStrided(Value *value) {
    std::optional<Window> window = Window::of(instruction, shape.stride, w.layout.rowLength);
    if (!window || std::cmp_less(window->components, components) ||
        (window->hasGaps() && !ownsWindow(*window) && !w.options.target.hasMaskRegisters())) {
      remarkScattered("scatter: neighbouring work-items' addresses are " + Twine(shape.stride) +
                      " bytes apart");
      return scatter(value);
    }
    if (prefersRecords() && components == 4)
      return scatter(value);
    for (unsigned row = 0; row < w.layout.rows(); ++row)
      storeWindow(*window, row, w.wide(value));
    return nullptr;
  }

  bool transposesInBlocks() const { return components >= 3 && w.layout.width >= 4; }

  /// Each lane's value.
  SmallVector<Value *> byLane(Value *wide) {
    if (components != 4 || !transposesInBlocks())
      return map_to_vector(seq(w.layout.width), [&](unsigned lane) {
        return extractLane(builder, wide, type, builder.getInt64(lane));
      });
    auto block = transposeBlocks(
        builder, {component(wide, 0), component(wide, 1), component(wide, 2), component(wide, 3)});
    return map_to_vector(seq(w.layout.width),
                         [&](unsigned lane) { return slice(builder, block[lane % 4], lane / 4 * 4, 4); });
  }

  /// Records of three or more components are best moved one by one, even if they lie side by side.
  bool prefersRecords() const { return transposesInBlocks() && !w.mask && elementBytes >= 4; }

  /// The processor fetches ahead along a few rows of an array, but not along the many that a tile touches.
  /// What lies further along them is what the next groups will want.
  void prefetchAlongRows() {
    constexpr int64_t distance = 128;
    const GroupGeometry &geometry = w.options.geometry;
    if (w.mask || geometry.items() < 4 * geometry.size[0] || shape.stride != elementBytes * components ||
        getLoadStoreAddressSpace(&instruction) != ir::GlobalSpace ||
        w.divergence.tree().loops().getLoopFor(instruction.getParent()) ||
        !w.options.debug.enabled("prefetch"))
      return;
    for (unsigned row = 0; row < w.layout.rows(); ++row)
      builder.CreateIntrinsic(
          builder.getVoidTy(), Intrinsic::prefetch,
          {offsetBy(w.base(pointer, row),
                    std::max(distance, 2 * shape.stride * static_cast<int64_t>(geometry.size[0]))),
           builder.getInt32(0), builder.getInt32(3), builder.getInt32(1)});
  }

  bool usesNativeGathers() const {
    return w.options.target.hasFastGathers() && elementBytes >= 4 &&
           w.options.debug.enabled("native-gathers");
  }

  /// Inactive lanes copy an active one, so that they can repeat its access with no branch around it.
  Value *filled(Value *original) {
    Value *wide = w.wide(original);
    if (!w.mask || w.shapeOf(original).isUniform())
      return wide;
    return blend(
        builder, w.mask, wide,
        broadcast(builder, extractLane(builder, wide, original->getType(), w.firstActive()), w.layout.width));
  }

  Value *addressFrom(Value *original, Value *part, Value *itsValue) {
    if (original == part || w.shapeOf(original).isUniform())
      return original == part ? itsValue : w.base(original);
    return w.repeat(*cast<Instruction>(original),
                    [&](Value *operand) { return addressFrom(operand, part, itsValue); });
  }

  /// Emits `body` for every lane, active or not, with an address that it may access.
  Value *eachAddress(Type *result, function_ref<Value *(Value *address, Value *lane)> body) {
    Value *part = w.decidingPart(pointer);
    Value *parts = w.mask ? filled(part) : nullptr;
    SaveAndRestore allLanes(w.mask, static_cast<Value *>(nullptr));
    return w.eachLane(result, true, [&](Value *index) {
      return body(parts ? addressFrom(pointer, part, builder.CreateExtractElement(parts, index))
                        : w.lane(pointer, index),
                  index);
    });
  }

  /// For each column of a tile whose rows all want the same, an address that may be read.
  SmallVector<Value *> columnAddresses() {
    Value *part = w.decidingPart(pointer);
    Value *parts = filled(part);
    Value *columns = inRow(parts, 0);
    for (unsigned row = 1; w.mask && row < w.layout.rows(); ++row)
      columns = builder.CreateSelect(inRow(w.mask, row), inRow(parts, row), columns);
    return map_to_vector(seq<uint64_t>(w.layout.rowLength), [&](uint64_t lane) {
      return addressFrom(pointer, part, builder.CreateExtractElement(columns, lane));
    });
  }

  SmallVector<Value *> loadFields(ArrayRef<Value *> addresses) {
    if (type->isVectorTy())
      return loadRecords(builder, addresses, element, components, alignment, w.options.target.vectorBytes());
    Value *field = PoisonValue::get(wideType(type, addresses.size()));
    for (auto [lane, address] : enumerate(addresses))
      field = builder.CreateInsertElement(field, builder.CreateAlignedLoad(type, address, alignment), lane);
    return {field};
  }

  Value *gather() {
    // What all the rows of a tile want is fetched once.
    if (w.options.inColumn && w.options.inColumn->shapeOf(pointer).isUniform() &&
        (!type->isVectorTy() || loadsInPieces(elementBytes, components, w.layout.rowLength))) {
      SmallVector<Value *> fields = loadFields(columnAddresses());
      return fromComponents(
          [&](unsigned index) { return fromRows([&](unsigned) { return fields[index]; }); });
    }
    if (loadsInPieces(elementBytes, components, w.layout.width)) {
      SmallVector<Value *> addresses;
      eachAddress(builder.getVoidTy(),
                  [&](Value *address, Value *) { return addresses.emplace_back(address); });
      SmallVector<Value *> fields = loadFields(addresses);
      return fromComponents([&](unsigned index) { return fields[index]; });
    }
    if (usesNativeGathers() && components <= 2)
      return fromComponents([&](unsigned index) {
        Type *vector = wideType(element, w.layout.width);
        return builder.CreateMaskedGather(vector, offsetBy(w.wide(pointer), index * elementBytes), alignment,
                                          w.mask, Constant::getNullValue(vector));
      });
    if (!type->isVectorTy())
      return eachAddress(
          type, [&](Value *address, Value *) { return builder.CreateAlignedLoad(type, address, alignment); });
    // Each lane's components come in one load, and the lot is transposed.
    SmallVector<Value *> loaded;
    eachAddress(builder.getVoidTy(), [&](Value *address, Value *) {
      return loaded.emplace_back(builder.CreateAlignedLoad(type, address, alignment));
    });
    if (!transposesInBlocks()) {
      Value *joined = concatenate(builder, loaded);
      return fromComponents([&](unsigned index) {
        return permute(builder, joined, nullptr, w.layout.width,
                       [&](int lane) { return lane * components + index; });
      });
    }
    std::array<Value *, 4> block{};
    return fromComponents([&](unsigned index) {
      if (index % 4 == 0) {
        for (unsigned lane = 0; lane < 4; ++lane)
          block[lane] =
              concatenate(builder, map_to_vector(seq(w.layout.width / 4), [&](unsigned quad) {
                            return permute(builder, loaded[4 * quad + lane], nullptr, 4, [&](unsigned part) {
                              return std::min(index + part, components - 1);
                            });
                          }));
        block = transposeBlocks(builder, block);
      }
      return block[index % 4];
    });
  }

  Value *scatter(Value *value) {
    if (usesNativeGathers() && w.options.target.hasMaskRegisters() && !type->isVectorTy()) {
      builder.CreateMaskedScatter(w.wide(value), w.wide(pointer), alignment, w.mask);
      return nullptr;
    }
    SmallVector<Value *> values = byLane(filled(value));
    return eachAddress(builder.getVoidTy(), [&](Value *address, Value *index) {
      return builder.CreateAlignedStore(values[cast<ConstantInt>(index)->getZExtValue()], address, alignment);
    });
  }

  Widening &w;
  IRBuilder<> &builder;
  Instruction &instruction;
  Value *pointer;
  Type *type;
  Type *element;
  Shape shape;
  int64_t elementBytes;
  unsigned components;
  Align alignment;
};

} // namespace

Value *widenLoad(Widening &w, LoadInst &load) {
  if (load.use_empty())
    return w.replicate(load, false);
  return Access(w, load).load();
}

void widenStore(Widening &w, StoreInst &store) { Access(w, store).store(); }

} // namespace picket::cpu
