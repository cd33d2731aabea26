#include "frontend/cuda/Cuda.h"
#include "frontend/cuda/Headers.h"

#include <clang/Basic/Diagnostic.h>
#include <clang/Driver/Compilation.h>
#include <clang/Driver/Driver.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/VirtualFileSystem.h>

using namespace llvm;

namespace picket::frontend::cuda {
namespace {

/// Clang's driver looks for GCC around its own place first, and then in /usr.
std::string placeBesideGcc() {
  SmallString<128> gcc;
  ErrorOr<std::string> found = sys::findProgramByName("g++");
  if (!found || sys::fs::real_path(*found, gcc))
    return driverPath;
  return (sys::path::parent_path(gcc) + "/clang").str();
}

/// Clang's driver knows where each distribution keeps its headers. It starts no program to find out.
std::vector<std::string> askDriver(const std::string &gccFolder) {
  clang::DiagnosticOptions options;
  clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), options,
                                       new clang::IgnoringDiagConsumer);
  clang::driver::Driver driver(gccFolder.empty() ? placeBesideGcc() : driverPath, hostTriple, diagnostics);
  std::vector<const char *> words = {
      "clang++", "--driver-mode=g++", "--no-default-config", "-nobuiltininc", "-fsyntax-only", "-xc++", "-"};
  std::string choice = "--gcc-install-dir=" + gccFolder;
  if (!gccFolder.empty())
    words.push_back(choice.c_str());
  std::unique_ptr<clang::driver::Compilation> compilation(driver.BuildCompilation(words));
  // Clang's C headers stand between the C++ library's and the C library's.
  std::vector<std::string> arguments = {"-internal-isystem", "/picket/clang/cuda_wrappers"};
  std::vector<std::string> forC = {"-internal-isystem", "/picket/clang"};
  for (const clang::driver::Command &job : compilation->getJobs())
    for (auto [option, folder] : zip(job.getArguments(), drop_begin(job.getArguments())))
      if (StringRef(option).starts_with("-internal-") && StringRef(option).ends_with("isystem"))
        append_values(StringRef(folder).contains("/c++") ? arguments : forC, option, folder);
  append_range(arguments, forC);
  // For the rest of Clang's own, such as the vector intrinsics of host code.
  append_values(arguments, "-idirafter", resourceFolder() + "/include");
  return arguments;
}

} // namespace

std::vector<std::string> systemHeaderArguments(const std::string &gccFolder) {
  if (!gccFolder.empty())
    return askDriver(gccFolder);
  static const std::vector<std::string> newest = askDriver("");
  return newest;
}

} // namespace picket::frontend::cuda
