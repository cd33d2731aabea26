// A CUDA file is compiled twice, both times in this process. Picket's front end makes kernel IR of the
// device's half. Clang then compiles the host's half, embeds that IR, and adds the code that registers it
// with the runtime API. The system's compiler links.

#include "Command.h"
#include "Files.h"
#include "Linking.h"
#include "NvccOptions.h"
#include "Offloading.h"
#include "Programs.h"
#include "Toolkit.h"
#include "devices/Listing.h"
#include "devices/check/LibraryFiles.h"
#include "frontend/Frontend.h"
#include "frontend/cuda/Cuda.h"
#include "frontend/cuda/HostCompiler.h"
#include "frontend/cuda/Image.h"
#include "ir/Text.h"
#include "support/Settings.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Support/Signals.h>

#include <iostream>
#include <list>

using namespace llvm;

namespace picket::tool {
namespace {

using Goal = NvccOptions::Goal;
using Words = NvccOptions::Words;
using frontend::cuda::HostJob;

constexpr std::string_view help = R"(Build a CUDA program, as nvcc does
Usage: picket cc [OPTION...] FILE...
       picket-nvcc [OPTION...] FILE...

A FILE is CUDA (.cu), C, C++, an object or a library. The program runs on the best device
there is, or on the one that PICKET_DEVICE names.

  -o FILE                    The output. The default is a.out, or NAME.o with -c
  -c, -E, -M, -lib           Make objects, expanded sources, dependencies or an archive
  -ptx, -cubin, -fatbin      Make a file of kernels that cuModuleLoad takes
  -dc, -rdc=true             Let device code use the functions and variables of other files
  -I, -D, -U, -include       As for a C compiler
  -L, -l, -shared            As for a linker
  -std=c++17                 The version of C++
  -O2, -g                    For host code. Kernels are always optimized and always have lines
  -arch=sm_80, -gencode      Sets __CUDA_ARCH__, which is otherwise 800
  -Xcompiler, -Xlinker LIST  Options for host code or the linker
  -ccbin PROGRAM             The compiler that links, and whose C++ library is used
  -x cu                      Take every source as CUDA
  -fopenmp --offload-arch=sm_80
                             Run the OpenMP target regions of C and C++ files on the device
  -v                         Print the steps
  --print-toolkit            Print the folder that build systems take for NVIDIA's toolkit

nvcc's options for tuning and debugging device code are accepted and change nothing.
)";

enum class Kind { Cuda, C, Cpp, ForLinker };

/// Both halves of a CUDA file search CPATH's folders, and neither searches a toolkit's.
void takeSearchPath(NvccOptions &options) {
  if (std::optional<std::string> folders = settings::text("CPATH"))
    for (StringRef folder : split(*folders, ':'))
      options.addFolder("-I", folder.empty() ? "." : folder.str());
  unsetenv("CPATH");
}

/// Clang's count of the warnings would cover only one half.
std::string withoutCount(const std::string &log) {
  return Regex("^[0-9]+ warnings? generated when compiling for .*\n", Regex::Newline).sub("", log);
}

bool failsOnlyForNewerPtxInCccl(StringRef log) {
  return log.contains(": error: ") && all_of(split(log, '\n'), [](StringRef line) {
           return !line.contains(": error: ") ||
                  (line.contains("needs sm_90") && check::isOfCccl(line.split(':').first));
         });
}

/// A unit's assembly is otherwise read when the program runs, which is too late to compile it again.
void refuseNewerPtxInCccl(const ir::KernelModule &unit) {
  try {
    frontend::link({&unit, 1}, frontend::LinkOutput::Program);
  } catch (const Error &error) {
    if (failsOnlyForNewerPtxInCccl(error.what()))
      throw;
  }
}

class Build {
public:
  explicit Build(const NvccOptions &options) : options(options), system(options.systemCompiler) {
    if (!options.offloads)
      return;
    if (!is_contained(options.host, "-fopenmp"))
      wrongCall("offloading is for OpenMP's target regions, so it needs -fopenmp");
    offloading.emplace(
        Offloading::Steps{std::bind_front(&Build::runStep, this), std::bind_front(&Build::temporary, this)});
  }

  /// Returns the exit status.
  int run() {
    bool joins = options.goal == Goal::Program || options.goal == Goal::Archive;
    sourcesLeft = count_if(options.inputs, [&](StringRef input) { return kindOf(input) != Kind::ForLinker; });
    if (joins ? all_of(options.inputs, [](StringRef input) { return input.starts_with("-"); })
              : sourcesLeft == 0)
      wrongCall("there is no file to compile: 'picket cc --help' describes the call");
    if (!joins && sourcesLeft > 1 && !options.output.empty())
      wrongCall("-o names one output, but there are several sources");
    if (any_of(options.inputs, [&](StringRef input) { return sys::fs::equivalent(input, options.output); }))
      wrongCall("the output '" + options.output + "' is also an input");

    Words joined;
    for (const std::string &input : options.inputs)
      joined.push_back(kindOf(input) == Kind::ForLinker ? input : translate(input));
    if (options.goal == Goal::Archive)
      archive(joined);
    if (options.goal != Goal::Program)
      return 0;
    SmallString<128> program(outputOr("a.out"));
    link(joined, std::string(program));
    std::ignore = sys::fs::make_absolute(program);
    return options.runs && !options.pretends ? runProgram(std::string(program), options.programArguments) : 0;
  }

  /// The runtime links relocatable device code, so the object that a makefile expects is empty.
  void writeDeviceLink() {
    runClang({.arguments = {"-c", "-x", "c", "/dev/null", "-o", outputOr("a_dlink.o")}});
  }

private:
  Kind kindOf(StringRef input) const {
    // Of the endings in capitals, only .C means something else.
    std::string extension = input.starts_with("-")  ? ""
                            : input.ends_with(".C") ? ".cpp"
                                                    : sys::path::extension(input).lower();
    bool isLinkable = input.starts_with("-") || input.contains(".so.") ||
                      is_contained({".o", ".obj", ".a", ".so"}, extension);
    if (!options.language.empty() && !isLinkable)
      extension = options.language == "c++" ? ".cpp" : "." + options.language;
    if (!is_contained({".cu", ".c", ".cc", ".cpp", ".cxx"}, extension))
      return Kind::ForLinker;
    return extension == ".cu" ? Kind::Cuda : extension == ".c" ? Kind::C : Kind::Cpp;
  }

  std::string outputOr(const std::string &fallback) const {
    bool isMoved = !options.outputFolder.empty() && fallback != "-";
    return behindLinks(!options.output.empty() ? options.output
                       : isMoved               ? options.outputFolder + "/" + fallback
                                               : fallback);
  }

  std::string temporary(StringRef extension) {
    SmallString<128> path;
    if (std::error_code error = sys::fs::createTemporaryFile("picket", extension, path))
      throw Error(ErrorKind::InvalidInput, "cannot make a temporary file: " + error.message());
    temporaries.emplace_back(path);
    sys::RemoveFileOnSignal(path);
    return std::string(path);
  }

  /// Sources of one name may lie in several folders.
  std::string kept(const std::string &source, StringRef extension) {
    std::string name = formatv("{0}/{1}", options.keptFolder, sys::path::stem(source));
    while (!keptFiles.insert(name + extension.str()).second)
      name += "_";
    return name + extension.str();
  }

  /// Makes what the goal asks of one source. Returns its path.
  std::string translate(const std::string &file) {
    --sourcesLeft;
    std::string stem = sys::path::stem(file).str();
    auto make = [&](const char *action, const std::string &output) {
      compile(file, {action, "-o", output});
      return output;
    };
    switch (options.goal) {
    case Goal::Dependencies: return make("-MM", outputOr("-"));
    case Goal::Expansion: return make("-E", outputOr("-"));
    case Goal::Objects: return make("-c", outputOr(stem + ".o"));
    case Goal::Ptx: return writeKernels(file, outputOr(stem + ".ptx"));
    case Goal::Cubin: return writeKernels(file, outputOr(stem + ".cubin"));
    case Goal::FatBinary: return writeKernels(file, outputOr(stem + ".fatbin"));
    default: return make("-c", options.keeps ? kept(file, ".o") : temporary("o"));
    }
  }

  /// What the halves of a CUDA file must agree on. C and C++ files get it too.
  Words sharedArguments(const std::string &file) const {
    Words arguments = {"-Wno-unknown-warning-option"};
    if (options.quiet)
      arguments.emplace_back("-w");
    if (kindOf(file) != Kind::C)
      arguments.push_back("-std=" + options.standard);
    else if (!options.standardOfC.empty())
      arguments.push_back("-std=" + options.standardOfC);
    if (!system.gccFolder.empty() && !offloading)
      append_values(arguments, "--gcc-install-dir=" + system.gccFolder,
                    "-DPICKET_OPENMP_HEADER=\"" + system.gccFolder + "/include/omp.h\"");
    // It knows Clang, so it would not see the macro otherwise.
    if (isCMakesProbe(file))
      arguments.emplace_back("-D__NVCC__");
    append_range(arguments, options.preprocessor);
    return arguments;
  }

  /// Leaves its results in the job for the host's half. Nothing if the steps are only printed.
  std::optional<ir::KernelModule> compileForDevice(const std::string &file, HostJob &host) {
    Words arguments = sharedArguments(file);
    // As with nvcc, the host compiler's -Werror is for host code.
    for (StringRef option : options.host)
      if (option.starts_with("-W") && !option.starts_with("-Werror") && !option.contains(','))
        arguments.emplace_back(option);
    append_range(arguments, options.device);
    append_range(arguments, frontend::cuda::hostProcessorOptions(options.host));
    arguments.emplace_back("-DPICKET_CUDA_PROGRAM");
    if (is_contained(options.host, "-fopenmp"))
      arguments.emplace_back("-D_OPENMP=202011"); // Both halves parse the host's code.
    if (options.relocatable)
      arguments.emplace_back("-rdc=true");
    if (!announce("picket", {"device", "-arch", formatv("compute_{0}", options.capability()), file}))
      return std::nullopt;

    frontend::Source source{
        .language = frontend::Language::Cuda, .contents = readFile(file), .name = file, .options = arguments};
    source.onFileLookup = [&](const std::string &path) {
      // The front end looks for this one to tell a toolkit's folder.
      if (!path.ends_with("/crt/host_config.h"))
        host.paths.insert(path);
    };
    frontend::Compiled compiled = options.relocatable ? frontend::compile(source) : frontend::build(source);
    if (options.relocatable && options.capability() >= 90 &&
        any_of(host.paths, [](StringRef path) { return path.contains("/cuda/__ptx/"); }))
      refuseNewerPtxInCccl(compiled.module);
    host.log = options.quiet ? "" : withoutCount(compiled.log);
    std::cerr << host.log;
    host.image = frontend::cuda::packImage(compiled.module, options.relocatable);
    if (options.keeps)
      writeFile(kept(file, ".ll"), {ir::toText(compiled.module)});
    return std::move(compiled.module);
  }

  /// Picket's driver loads the file's kernel IR, and compiles it for the device that it has.
  std::string writeKernels(const std::string &file, const std::string &output) {
    if (kindOf(file) != Kind::Cuda)
      wrongCall("'" + file + "' is not CUDA, so it has no kernels: add '-x cu'");
    HostJob results;
    std::optional<ir::KernelModule> module = compileForDevice(file, results);
    if (!module)
      return output;
    if (options.goal == Goal::Ptx)
      writeFile(output,
                {"// This PTX is for reading. Only Picket's driver loads the file, from its last line.\n",
                 options.relocatable ? "" : cuda::list(*module, {}).assembly,
                 frontend::cuda::imageAsLine(results.image)});
    else
      writeFile(output, {results.image});
    if (is_contained(options.dependencies, "-MD") || is_contained(options.dependencies, "-MMD")) {
      results.arguments = {"-fsyntax-only", "-w", "-o", output};
      results.image.clear();
      append_range(results.arguments, concat<const std::string>(options.dependencies, hostArguments(file)));
      runClang(results);
    }
    return output;
  }

  Words hostArguments(const std::string &file) const {
    Kind kind = kindOf(file);
    std::string headers = installed("include/picket/cuda");
    Words arguments = {"-x", kind == Kind::Cuda ? "cuda" : kind == Kind::C ? "c" : "c++"};
    if (!offloading)
      arguments.push_back("-I" + headers);
    if (kind == Kind::Cuda) {
      // The false path keeps Clang from looking for a toolkit.
      append_values(arguments, "--cuda-host-only", "-nocudainc", "-nocudalib", "--cuda-path=/nonexistent",
                    "-Xclang", "-target-sdk-version=12.0");
      append_range(arguments, frontend::cuda::dialectArguments(options.device));
      if (options.relocatable)
        arguments.emplace_back("-D__CUDACC_RDC__");
    }
    append_range(arguments, sharedArguments(file));
    append_range(arguments, options.host);
    append_range(arguments, offloading ? Offloading::compilerArguments()
                                       : frontend::cuda::lackedHeaderArguments(headers));
    arguments.push_back(file);
    return arguments;
  }

  void warnOfRegions(const std::string &file) const {
    if (options.quiet || !is_contained(options.host, "-fopenmp"))
      return;
    auto text = MemoryBuffer::getFile(file);
    if (text &&
        Regex("^[ \t]*#[ \t]*pragma[ \t]+omp[ \t]+target", Regex::Newline).match((*text)->getBuffer()))
      std::cerr << "picket: warning: the target regions of " << file
                << " will run on the host: add --offload-arch=sm_80\n";
  }

  /// CCCL uses the instructions of sm_90 wherever it may, and can do the same without them.
  void compile(const std::string &file, const Words &action) {
    try {
      return compileAsAsked(file, action);
    } catch (const Error &error) {
      if (options.capability() < 90 || !failsOnlyForNewerPtxInCccl(error.what()))
        throw;
    }
    if (!options.quiet)
      std::cerr << "picket: warning: " << file << " is compiled for sm_80, since for sm_"
                << options.capability() << " CCCL uses instructions that Picket lacks\n";
    SaveAndRestore asked(options);
    options.architecture = "sm_80";
    options.device.emplace_back("-arch=sm_80");
    compileAsAsked(file, action);
  }

  void compileAsAsked(const std::string &file, const Words &action) {
    bool isCuda = kindOf(file) == Kind::Cuda;
    Words arguments = hostArguments(file);
    HostJob job{.arguments = action, .isLast = sourcesLeft == 0};
    append_range(job.arguments, concat<const std::string>(options.dependencies, arguments));
    if (offloading && isCuda)
      wrongCall("'" + file + "' is CUDA, which cannot be compiled with OpenMP's offloading");
    if (offloading)
      return runOffloadingCompiler(job.arguments);
    warnOfRegions(file);

    // This macro is all that the preprocessor knows of the device's half.
    std::string asDevice = formatv("-D__CUDA_ARCH__={0}0", options.capability());
    if (isCuda && options.goal == Goal::Expansion) {
      job.arguments.push_back(asDevice);
    } else if (isCuda && options.goal == Goal::Dependencies) {
      append_values(arguments, asDevice, "-w", "-MM", "-o", "/dev/null");
      runClang({.arguments = arguments, .onRead = [&](const std::string &path) { job.paths.insert(path); }});
    } else if (isCuda) {
      compileForDevice(file, job);
      // The only line of the user's that leads to a kernel of CUB or Thrust is on the host.
      if (any_of(job.paths, [](StringRef path) { return path.ends_with("/cub/util_device.cuh"); }))
        job.arguments.insert(job.arguments.begin(), "-gline-tables-only");
    }
    runClang(job);
  }

  void archive(const Words &inputs) {
    std::string output = outputOr("a.a");
    Words arguments = {"qcs", output};
    for (StringRef input : inputs)
      if (!input.starts_with("-"))
        arguments.emplace_back(input);
    if (!options.pretends)
      std::ignore = sys::fs::remove(output);
    runStep(options.archiver, arguments);
  }

  void link(Words inputs, const std::string &output) {
    Words rest = options.host;
    append_values(rest, "-o", output);
    std::string libraries = installed("lib");
    if (any_of(options.inputs, isCMakesProbe))
      append_range(rest, toolkitLinkArguments());
    else
      append_values(rest, "-L" + libraries, "-lpicket", "-Xlinker", "-rpath", "-Xlinker", libraries);
    // Programs count on nvcc to link these, which before glibc 2.34 are not a part of the C library.
    append_values(rest, "-lrt", "-lpthread", "-ldl");
    if (offloading) {
      append_range(inputs, offloading->linkDeviceCode(inputs));
      append_range(inputs, rest);
      return runOffloadingCompiler(inputs);
    }
    auto [program, arguments] = linkCommand(system, std::move(inputs), rest);
    runStep(program, arguments);
  }

  /// Whether the step is to be taken.
  bool announce(const std::string &program, const Words &arguments) const {
    if (options.verbose)
      std::cerr << describeStep(program, arguments);
    return !options.pretends;
  }

  void runClang(const HostJob &job) const {
    Words shown = {"host"};
    append_range(shown, job.arguments);
    if (announce("picket", shown))
      frontend::cuda::compileForHost(job);
  }

  void runOffloadingCompiler(Words arguments) const {
    append_values(arguments, "-Qunused-arguments", "-Wno-unknown-warning-option");
    runStep(Offloading::compiler(), arguments);
  }

  void runStep(const std::string &program, const Words &arguments) const {
    // It has printed its own errors.
    if (announce(program, arguments) && runProgram(program, arguments) != 0)
      throw Error(ErrorKind::BuildFailed, "");
  }

  NvccOptions options;
  SystemCompiler system;
  std::optional<Offloading> offloading;
  std::list<FileRemover> temporaries;
  std::set<std::string> keptFiles;
  size_t sourcesLeft = 0;
};

class Cc final : public Command {
  Usage usage() override {
    return {
        .name = "cc", .summary = "Build a CUDA or OpenMP program, with nvcc's options", .rest = Rest::All};
  }

  int run(const std::vector<std::string> &rest) override {
    NvccOptions options(rest);
    takeSearchPath(options);
    stopProgramOnInterruption();
    if (options.verbose)
      std::cerr << describeToolkit();
    switch (options.goal) {
    case Goal::Help: std::cout << help; break;
    case Goal::Version: std::cout << describeVersion(); break;
    case Goal::Toolkit: std::cout << toolkitFolder() << "\n"; break;
    case Goal::VirtualArchitectures: std::cout << listArchitectures("compute_"); break;
    case Goal::RealArchitectures: std::cout << listArchitectures("sm_"); break;
    case Goal::Capability: std::cout << options.capability() << "\n"; break;
    case Goal::HostVersion: frontend::cuda::compileForHost({.arguments = options.host}); break;
    case Goal::DeviceLink: Build(options).writeDeviceLink(); break;
    default: return Build(options).run();
    }
    return 0;
  }
};

} // namespace

std::unique_ptr<Command> ccCommand() { return std::make_unique<Cc>(); }

} // namespace picket::tool
