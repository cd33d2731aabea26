// The program runs on LLVM's host runtime, libomptarget. Its plug-in for CUDA opens "libcuda.so", and finds
// Picket's already loaded under that name. The image that it hands over holds kernel IR.

#include "Offloading.h"

#include "Files.h"
#include "frontend/openmp/OpenMp.h"
#include "support/Error.h"
#include "support/Settings.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/OffloadBinary.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include <set>

using namespace llvm;

namespace picket::tool {
namespace {

using Words = Offloading::Words;

constexpr const char *deviceRuntime = "lib/libomptarget-nvptx-sm_80.bc";

std::string inLlvm(const std::string &path) {
  return settings::text("PICKET_OPENMP_LLVM").value_or("/usr/lib/llvm-19") + "/" + path;
}

// These passes turn the runtime's general code into what each region needs, as in any build for a GPU. None
// of them moves or merges accesses, so the checker sees nearly all that the source makes.
constexpr const char *beforeRuntime =
    "-passes=forceattrs,function(sroa),cgscc(inline,function(sroa,instsimplify,simplifycfg)),openmp-opt";
constexpr const char *withRuntime =
    "-passes=forceattrs,globaldce,ipsccp,globalopt,cgscc(inline,function(sroa,instsimplify,simplifycfg)),"
    "openmp-opt-postlink,globalopt,function(sccp,instsimplify,simplifycfg),"
    "cgscc(inline,function(sroa,instsimplify,simplifycfg)),globaldce";

/// Otherwise a team's share of a loop has the most threads that it may get, and a short loop goes to one
/// team.
constexpr const char *keepTeamSize = "-openmp-opt-disable-folding";

constexpr std::string_view registration = R"(
#include <elf.h>
#include <stdlib.h>

__asm__(".pushsection .data\n.balign 16\nimageStart: .incbin \"" IMAGE "\"\nimageEnd:\n.popsection\n"
        ".pushsection omp_offloading_entries, \"awR\"\n.popsection");
#pragma GCC visibility push(hidden)
extern char imageStart[], imageEnd[], __start_omp_offloading_entries[], __stop_omp_offloading_entries[];
#pragma GCC visibility pop

static struct { void *start, *end, *entries, *entriesEnd; } image = {
    imageStart, imageEnd, __start_omp_offloading_entries, __stop_omp_offloading_entries};
static struct { int count; void *images, *entries, *entriesEnd; } library = {
    1, &image, __start_omp_offloading_entries, __stop_omp_offloading_entries};

int cuInit(unsigned), cuDeviceGetAttribute(int *, int, int);
void __tgt_register_lib(void *), __tgt_unregister_lib(void *);

static void unregister(void) { __tgt_unregister_lib(&library); }

__attribute__((constructor(101))) static void registerImage(void) {
  /* A region that cannot run on the device is an error. */
  setenv("OMP_TARGET_OFFLOAD", "mandatory", 0);
  /* The runtime's pool would hide from the checker where memory ends, and whether it has been written. */
  setenv("LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD", "0", 0);
  enum { majorAttribute = 75, has64BitAddresses = 0x400 };
  int major = 0;
  if (cuInit(0) == 0 && cuDeviceGetAttribute(&major, majorAttribute, 0) == 0)
    ((Elf64_Ehdr *)imageStart)->e_flags = has64BitAddresses | 10 * major;
  __tgt_register_lib(&library);
  atexit(unregister);
}
)";

/// The objects and archives among the linker's inputs.
Words filesAmong(const Words &inputs) {
  Words files;
  for (StringRef input : inputs) {
    if (!input.starts_with("-"))
      files.emplace_back(input);
    if (!input.consume_front("-l"))
      continue;
    for (StringRef folder : inputs) {
      if (!folder.consume_front("-L"))
        continue;
      std::string stem = (folder + "/lib" + input).str();
      if (sys::fs::exists(stem + ".so"))
        break;
      if (sys::fs::exists(stem + ".a")) {
        files.push_back(stem + ".a");
        break;
      }
    }
  }
  return files;
}

} // namespace

Offloading::Offloading(Steps steps) : steps(std::move(steps)) {
  for (const char *part : {"bin/clang", "bin/clang-offload-packager", "bin/llvm-link", "bin/opt",
                           "lib/libomptarget.so", deviceRuntime})
    if (!sys::fs::exists(inLlvm(part)))
      throw Error(
          ErrorKind::InvalidInput,
          "OpenMP's offloading needs LLVM 19, and " + inLlvm(part) +
              " is missing: install the packages clang-19, clang-tools-19, llvm-19 and libomp-19-dev");
}

std::string Offloading::compiler() { return inLlvm("bin/clang"); }

Words Offloading::compilerArguments() {
  // The false path keeps Clang from looking for a toolkit. Full debug information would wrap every region.
  // glibc 2.41 declares complex numbers of the mode __TC__, which no region can use and the device lacks.
  return {"-fopenmp",
          "--offload-arch=sm_80",
          "-foffload-lto",
          "-nogpulib",
          "--cuda-path=/nonexistent",
          "--cuda-feature=+ptx78",
          "-Xarch_device",
          "-O0",
          "-Xarch_device",
          "-gline-tables-only",
          "-Xarch_device",
          "-D__TC__=__DC__",
          "-Xclang",
          "-disable-O0-optnone",
          "-fno-discard-value-names"};
}

Words Offloading::extractBitcode(const Words &inputs) const {
  Words units;
  std::set<sys::fs::UniqueID> seen;
  for (const std::string &path : filesAmong(inputs)) {
    // The linker reports a file that cannot be read.
    auto file = MemoryBuffer::getFile(path);
    if (sys::fs::UniqueID id; !file || sys::fs::getUniqueID(path, id) || !seen.insert(id).second)
      continue;
    SmallVector<object::OffloadFile> parts;
    if (llvm::Error error = object::extractOffloadBinaries(**file, parts))
      throw Error(ErrorKind::InvalidInput, path + ": " + toString(std::move(error)));
    for (const object::OffloadFile &part : parts) {
      if (part.getBinary()->getImageKind() != object::IMG_Bitcode)
        throw Error(ErrorKind::InvalidInput,
                    path + " holds a GPU's machine code: compile it with 'picket cc'");
      writeFile(units.emplace_back(steps.temporary("bc")), {part.getBinary()->getImage()});
    }
  }
  return units;
}

std::string Offloading::linkRuntime(const Words &units) const {
  auto run = [&](const char *program, Words arguments) {
    std::string output = steps.temporary("bc");
    append_values(arguments, "-o", output);
    steps.run(inLlvm(program), arguments);
    return output;
  };
  std::string code = units.size() == 1 ? units.front() : run("bin/llvm-link", units);
  code = run("bin/opt", {code, "-force-remove-attribute=noinline", keepTeamSize, beforeRuntime});
  code = run("bin/llvm-link", {code, "--only-needed", "--internalize", inLlvm(deviceRuntime)});
  // The front end replaces these two functions.
  return run("bin/opt", {code, keepTeamSize, withRuntime, "-force-attribute=omp_set_lock:noinline",
                         "-force-attribute=omp_set_lock:optnone", "-force-attribute=omp_test_lock:noinline",
                         "-force-attribute=omp_test_lock:optnone"});
}

std::string Offloading::compileRegistration(const std::string &image) const {
  std::string source = steps.temporary("c"), object = steps.temporary("o");
  // It passes through a string of C and then one of the assembler.
  std::string path;
  for (unsigned char byte : image)
    path += "\\\\" + std::to_string(byte >> 6) + std::to_string(byte >> 3 & 7) + std::to_string(byte & 7);
  writeFile(source, {"#define IMAGE \"", path, "\"\n", registration});
  steps.run(compiler(), {"-c", "-fPIC", source, "-o", object});
  return object;
}

Words Offloading::linkDeviceCode(const Words &inputs) const {
  Words arguments;
  if (Words units = extractBitcode(inputs); !units.empty()) {
    std::string image = steps.temporary("image");
    writeFile(image, {frontend::openmp::buildImage(readFile(linkRuntime(units)))});
    arguments.push_back(compileRegistration(image));
  }
  std::string standIns = installed("lib/picket/openmp");
  append_values(arguments, "--driver-mode=g++", "-fopenmp", inLlvm("lib/libomptarget.so"),
                standIns + "/libcuda.so");
  for (const std::string &folder : {standIns, inLlvm("lib")})
    append_values(arguments, "-Xlinker", "-rpath", "-Xlinker", folder);
  return arguments;
}

} // namespace picket::tool
