// The frame's LLVM type says where its pointers are, and which class holds each. Debug information, if there
// is any, adds the names, the lines, and the members of unions, of which an LLVM type shows only one.

#include "Captures.h"

#include "frontend/cpp/Lifted.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace picket::plugin {
namespace {

/// Clang tells the instances of a template apart by a number after a dot.
bool isClass(const Type *type, StringRef name) {
  const auto *record = dyn_cast<StructType>(type);
  StringRef rest = record && record->hasName() ? record->getName() : "";
  return rest.consume_front(name) && (rest.empty() || rest.front() == '.');
}

struct Pointer {
  enum Kind { Host, View, LocalArray } kind;
  uint64_t offset;
  bool inUnion;
};

void findPointers(Type *type, Pointer at, const DataLayout &layout, std::vector<Pointer> &found) {
  if (isClass(type, "class.picket::view") || isClass(type, "class.picket::local_array")) {
    at.kind = isClass(type, "class.picket::view") ? Pointer::View : Pointer::LocalArray;
    found.push_back(at);
  } else if (type->isPointerTy()) {
    found.push_back(at);
  } else if (auto *record = dyn_cast<StructType>(type)) {
    bool inUnion = at.inUnion || (record->hasName() && record->getName().starts_with("union."));
    for (auto [index, member] : enumerate(record->elements()))
      findPointers(member,
                   {at.kind, at.offset + layout.getStructLayout(record)->getElementOffset(index), inUnion},
                   layout, found);
  } else if (auto *array = dyn_cast<ArrayType>(type)) {
    Type *element = array->getElementType();
    for (uint64_t index = 0; index < array->getNumElements(); ++index)
      findPointers(element, {at.kind, at.offset + index * layout.getTypeAllocSize(element), at.inUnion},
                   layout, found);
  }
}

const DICompositeType *asComposite(const DIType *type) {
  while (const auto *alias = dyn_cast_or_null<DIDerivedType>(type)) {
    if (alias->getTag() != dwarf::DW_TAG_typedef && alias->getTag() != dwarf::DW_TAG_const_type)
      return nullptr;
    type = alias->getBaseType();
  }
  return dyn_cast_or_null<DICompositeType>(type);
}

/// Of an array it reports only the first element.
void findPointersInUnions(const DIType *type, Pointer at, std::vector<Pointer> &found) {
  if (const auto *derived = dyn_cast_or_null<DIDerivedType>(type)) {
    switch (derived->getTag()) {
    case dwarf::DW_TAG_pointer_type:
    case dwarf::DW_TAG_reference_type:
    case dwarf::DW_TAG_rvalue_reference_type:
      if (at.inUnion)
        found.push_back(at);
      break;
    case dwarf::DW_TAG_ptr_to_member_type: break;
    default:
      at.offset += derived->getOffsetInBits() / 8;
      if (!derived->isStaticMember())
        findPointersInUnions(derived->getBaseType(), at, found);
    }
  } else if (const auto *composite = dyn_cast_or_null<DICompositeType>(type)) {
    at.inUnion |= composite->getTag() == dwarf::DW_TAG_union_type;
    if (composite->getIdentifier().starts_with("_ZTSN6picket4viewI"))
      at.kind = Pointer::View;
    findPointersInUnions(composite->getBaseType(), at, found);
    for (const DINode *element : composite->getElements())
      if (element->getTag() == dwarf::DW_TAG_member || element->getTag() == dwarf::DW_TAG_inheritance)
        findPointersInUnions(cast<DIType>(element), at, found);
  }
}

/// The member or the base class that holds a bit.
const DIDerivedType *memberAt(const DICompositeType &record, uint64_t bit) {
  const DIDerivedType *found = nullptr;
  for (const DINode *element : record.getElements())
    if (const auto *member = dyn_cast<DIDerivedType>(element);
        member && !member->isStaticMember() && member->getOffsetInBits() <= bit &&
        (member->getTag() == dwarf::DW_TAG_inheritance ||
         bit - member->getOffsetInBits() < member->getSizeInBits()))
      found = member;
  return found;
}

/// The capture, or the member of a function object, that holds the byte at `offset`.
const DIDerivedType *captureAt(const DICompositeType *body, uint64_t offset) {
  const DIDerivedType *capture = nullptr;
  uint64_t bit = offset * 8;
  for (const DICompositeType *record = body; record;) {
    const DIDerivedType *member = memberAt(*record, bit);
    if (!member)
      break;
    // A lambda has no name. The innermost one is the user's, even where an algorithm has wrapped it.
    if (member->getTag() == dwarf::DW_TAG_member && (!capture || record->getName().empty()))
      capture = member;
    bit -= member->getOffsetInBits();
    record = asComposite(member->getBaseType());
  }
  return capture;
}

const DIDerivedType *bodyMember(AllocaInst &frame) {
  for (const DbgVariableRecord *declaration : findDVRDeclares(&frame))
    if (const DICompositeType *type = asComposite(declaration->getVariable()->getType()))
      for (const DINode *element : type->getElements())
        if (const auto *member = dyn_cast<DIDerivedType>(element); member && member->getName() == "body")
          return member;
  return nullptr;
}

/// A function object's class, or a lambda's file and line, as an identifier.
std::string kernelName(const DICompositeType *body) {
  if (!body)
    return "kernel";
  std::string name = body->getName().split('<').first.str();
  if (name.empty())
    name = (sys::path::stem(body->getFilename()) + "_line_" + Twine(body->getLine())).str();
  std::ranges::replace_if(name, [](char letter) { return !isAlnum(letter); }, '_');
  return isAlpha(name.front()) ? name : "kernel_" + name;
}

Problem refuse(const Pointer &pointer, const DIDerivedType *capture, const Function &entry) {
  std::string subject = capture ? "'" + capture->getName().str() + "'" : "a value that";
  Problem problem;
  if (pointer.kind == Pointer::Host)
    problem.message = "a kernel cannot capture " + subject + (capture ? ", which" : "") +
                      " refers to host memory: capture values by copy, and memory as a picket::view";
  else
    problem.message = "a kernel cannot capture " + subject + (capture ? ", which" : "") +
                      " holds a view in a union: an empty view can stand for none";
  if (capture && capture->getLine() != 0) {
    auto *file = DILexicalBlockFile::get(entry.getContext(), entry.getSubprogram(), capture->getFile(), 0);
    problem.places.emplace_back(DILocation::get(entry.getContext(), capture->getLine(), 0, file));
  }
  return problem;
}

void record(Module &module, StringRef list, StringRef name, uint64_t first, uint64_t second) {
  IRBuilder<> builder(module.getContext());
  module.getOrInsertNamedMetadata(list)->addOperand(
      MDTuple::get(module.getContext(), {MDString::get(module.getContext(), name),
                                         ConstantAsMetadata::get(builder.getInt64(first)),
                                         ConstantAsMetadata::get(builder.getInt64(second))}));
}

AllocaInst *findFrame(Function &entry) {
  for (Instruction &instruction : entry.getEntryBlock())
    if (auto *slot = dyn_cast<AllocaInst>(&instruction);
        slot && isClass(slot->getAllocatedType(), "struct.picket::detail::frame"))
      return slot;
  return nullptr;
}

} // namespace

std::vector<Problem> describeCaptures(Function &entry) {
  AllocaInst *frame = findFrame(entry);
  if (!frame)
    return {{.message = "Picket's headers and its Clang plugin are of different versions"}};
  Module &module = *entry.getParent();
  const DataLayout &layout = module.getDataLayout();
  const DIDerivedType *member = bodyMember(*frame);
  const DICompositeType *body = member ? asComposite(member->getBaseType()) : nullptr;
  record(module, frontend::cpp::frameMetadata, kernelName(body),
         layout.getTypeAllocSize(frame->getAllocatedType()), frame->getAlign().value());

  std::vector<Pointer> pointers;
  findPointers(frame->getAllocatedType(), {Pointer::Host, 0, false}, layout, pointers);
  findPointersInUnions(member, {Pointer::Host, 0, false}, pointers);
  std::vector<Problem> problems;
  SmallPtrSet<const DIDerivedType *, 4> refused;
  for (auto [index, pointer] : enumerate(pointers)) {
    const DIDerivedType *capture =
        body ? captureAt(body, pointer.offset - member->getOffsetInBits() / 8) : nullptr;
    if (pointer.kind != Pointer::Host && !pointer.inUnion) {
      record(module, frontend::cpp::capturesMetadata,
             capture ? capture->getName().str() : "view " + std::to_string(index + 1), pointer.offset,
             pointer.kind == Pointer::LocalArray);
    } else if (refused.insert(capture).second) {
      problems.push_back(refuse(pointer, capture, entry));
    }
  }
  return problems;
}

} // namespace picket::plugin
