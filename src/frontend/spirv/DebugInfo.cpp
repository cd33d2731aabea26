#include "frontend/spirv/DebugInfo.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <spirv/unified1/OpenCLDebugInfo100.h>

#include <map>
#include <set>

using namespace llvm;

namespace picket::frontend::spirv {
namespace {

using enum spv::Op;

/// A marker is an `OpMemoryBarrier` with this scope, whose semantics are an index into the places.
constexpr uint32_t markerScope = 0x4c494e45;

/// Whether an instruction comes before a module's names, or is one.
bool isInPreamble(const Instruction &instruction) {
  return is_contained({OpCapability, OpExtension, OpExtInstImport, OpMemoryModel, OpEntryPoint,
                       OpExecutionMode, OpExecutionModeId, OpString, OpSourceExtension, OpSource,
                       OpSourceContinued, OpName, OpMemberName},
                      instruction.opcode);
}

std::map<uint32_t, std::string> stringsOf(const Binary &binary) {
  std::map<uint32_t, std::string> strings;
  for (const Instruction &instruction : binary.instructions)
    if (instruction.opcode == OpString && !instruction.operands.empty())
      strings[instruction.operands[0]] = instruction.text(1);
  return strings;
}

std::optional<uint64_t> markerIndex(const llvm::Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  if (!call || call->arg_size() != 2 ||
      !call->getCalledOperand()->getName().contains("__spirv_MemoryBarrier"))
    return std::nullopt;
  const auto *scope = dyn_cast<ConstantInt>(call->getArgOperand(0)),
             *index = dyn_cast<ConstantInt>(call->getArgOperand(1));
  return scope && index && scope->equalsInt(markerScope) ? std::optional(index->getZExtValue())
                                                         : std::nullopt;
}

} // namespace

void stripDebugInstructions(Binary &binary) {
  constexpr size_t idOperand = 1, setOperand = 2, numberOperand = 3, firstOperand = 4;
  std::map<uint32_t, std::string> strings = stringsOf(binary), variableNames;
  std::set<uint32_t> sets, debugSets, defined;
  std::vector<Instruction> names;
  // The sets of debug instructions agree in these numbers and operands.
  auto noteName = [&](ArrayRef<uint32_t> operands) {
    if (operands.size() < firstOperand + 2 || !debugSets.contains(operands[setOperand]))
      return;
    if (operands[numberOperand] == OpenCLDebugInfo100DebugLocalVariable) {
      variableNames[operands[idOperand]] = strings[operands[firstOperand]];
    } else if (operands[numberOperand] == OpenCLDebugInfo100DebugDeclare &&
               defined.contains(operands[firstOperand + 1])) {
      names.push_back({OpName, {operands[firstOperand + 1]}});
      names.back().appendText(variableNames[operands[firstOperand]]);
    }
  };
  std::erase_if(binary.instructions, [&](const Instruction &instruction) {
    if (instruction.operands.size() <= (instruction.opcode == OpExtInst ? numberOperand : idOperand))
      return false;
    if (instruction.opcode == OpVariable)
      defined.insert(instruction.operands[idOperand]);
    if (instruction.opcode == OpExtInstImport) {
      std::string name = instruction.text(1);
      bool isDebug = StringRef(name).contains_insensitive("debuginfo") || name == "SPIRV.debug";
      if (isDebug)
        debugSets.insert(instruction.operands[0]);
      return (isDebug || name.starts_with("NonSemantic.")) && sets.insert(instruction.operands[0]).second;
    }
    if (instruction.opcode == OpExtInst && sets.contains(instruction.operands[setOperand])) {
      noteName(instruction.operands);
      return true;
    }
    return instruction.opcode == OpExtension && instruction.text(0) == "SPV_KHR_non_semantic_info";
  });
  binary.instructions.insert(std::ranges::find_if_not(binary.instructions, isInPreamble), names.begin(),
                             names.end());
}

std::vector<Place> markLines(Binary &binary) {
  std::map<uint32_t, std::string> files = stringsOf(binary);
  uint32_t wordType = binary.newId(), scope = binary.newId();
  std::vector<Instruction> constants{{OpTypeInt, {wordType, 32, 0}},
                                     {OpConstant, {wordType, scope, markerScope}}};
  std::vector<Instruction> marked;
  std::vector<Place> places;
  Place current, announced;
  bool inBlock = false;
  for (Instruction &instruction : binary.instructions) {
    const auto &operands = instruction.operands;
    if (instruction.opcode == OpLine || instruction.opcode == OpNoLine) {
      current = operands.empty() ? Place{} : Place{files[operands[0]], operands[1], operands[2]};
      continue;
    }
    if (instruction.opcode == OpLabel || instruction.opcode == OpFunctionEnd) {
      inBlock = instruction.opcode == OpLabel;
      announced = {};
    } else if (inBlock && current != announced && !is_contained({OpPhi, OpVariable}, instruction.opcode) &&
               !is_contained({OpLoopMerge, OpSelectionMerge}, marked.back().opcode)) {
      uint32_t index = binary.newId();
      constants.push_back({OpConstant, {wordType, index, uint32_t(places.size())}});
      marked.push_back({OpMemoryBarrier, {scope, index}});
      places.push_back(announced = current);
    }
    if (instruction.opcode == OpFunctionEnd)
      current = {};
    marked.push_back(std::move(instruction));
  }
  if (!places.empty())
    marked.insert(std::ranges::find(marked, OpFunction, &Instruction::opcode), constants.begin(),
                  constants.end());
  binary.instructions = std::move(marked);
  return places;
}

void applyLines(Module &module, const std::vector<Place> &places) {
  if (places.empty())
    return;
  DIBuilder builder(module);
  builder.createCompileUnit(dwarf::DW_LANG_OpenCL, builder.createFile(places.front().file, ""), "", false, "",
                            0);
  for (Function &function : module) {
    DISubprogram *subprogram = nullptr;
    for (BasicBlock &block : function) {
      DILocation *location = nullptr;
      for (llvm::Instruction &instruction : make_early_inc_range(block)) {
        std::optional<uint64_t> index = markerIndex(instruction);
        if (!index || *index >= places.size()) {
          instruction.setDebugLoc(location);
          continue;
        }
        instruction.eraseFromParent();
        const Place &place = places[*index];
        DIFile *file = builder.createFile(place.file, "");
        if (!subprogram)
          subprogram = builder.createFunction(file, function.getName(), "", file, place.line,
                                              builder.createSubroutineType({}), place.line, DINode::FlagZero,
                                              DISubprogram::SPFlagDefinition);
        DILocalScope *scope = subprogram;
        if (place.line && file != subprogram->getFile())
          scope = builder.createLexicalBlockFile(subprogram, file);
        location = DILocation::get(module.getContext(), place.line, place.column, scope);
      }
    }
    if (!subprogram)
      continue;
    function.setSubprogram(subprogram);
    // LLVM wants a location on every call of a function that has any.
    for (BasicBlock &block : function)
      for (llvm::Instruction &instruction : block)
        if (isa<CallInst>(instruction) && !instruction.getDebugLoc())
          instruction.setDebugLoc(DILocation::get(module.getContext(), 0, 0, subprogram));
  }
  builder.finalize();
  module.setModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
}

} // namespace picket::frontend::spirv
