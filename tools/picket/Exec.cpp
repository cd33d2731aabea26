#include "Exec.h"

#include "Files.h"
#include "support/Error.h"
#include "support/Settings.h"

#include <cstring>
#include <iostream>
#include <unistd.h>

namespace picket::tool {

Option deviceOption(std::string &device) {
  return {"--device", &device, "KIND", "Use only this kind of device", {"cpu", "cuda", "check"}};
}

void selectDevice(const std::string &device) {
  if (!device.empty())
    setenv("PICKET_DEVICE", device.c_str(), /*replace=*/1);
}

namespace {

/// The folder has a `sitecustomize`, which starts the plug-ins for Triton, PyTorch and Numba.
void supplyPythonPackage() {
  std::string folder = installed("lib/picket/python");
  std::string path = settings::text("PYTHONPATH").value_or("");
  if (!(path + ":").starts_with(folder + ":"))
    setenv("PYTHONPATH", (path.empty() ? folder : folder + ":" + path).c_str(), /*replace=*/1);
}

/// Some programs look for the driver's file before they open it. The folder comes last, so it hides nothing.
void supplyCudaLibraries() {
  std::string folder = installed("lib/picket/cuda");
  std::string path = settings::text("LD_LIBRARY_PATH").value_or("");
  if (!(":" + path).ends_with(":" + folder))
    setenv("LD_LIBRARY_PATH", (path.empty() ? folder : path + ":" + folder).c_str(), /*replace=*/1);
}

/// Intel's compiler comes with a file that allows only the drivers that it knows. The environment overrides
/// it.
void allowInSycl() { setenv("SYCL_DEVICE_ALLOWLIST", "BackendName:opencl", /*replace=*/0); }

bool keepsNvidiasLibraries() {
  std::string choice = settings::text("PICKET_CUDA_LIBRARIES").value_or("picket");
  if (choice != "picket" && choice != "nvidia")
    throw Error(ErrorKind::InvalidArgument,
                "PICKET_CUDA_LIBRARIES is '" + choice + "', but must be picket or nvidia");
  return choice == "nvidia";
}

} // namespace

void redirectLibraries() {
  std::string redirect = installed("lib/picket/redirect.so");
  if (redirect.find(':') != std::string::npos)
    throw Error(ErrorKind::InvalidInput, "the dynamic linker cannot use a path with a colon: " + redirect);

  std::string auditors = settings::text("LD_AUDIT").value_or("");
  if (auditors.find(redirect) == std::string::npos)
    setenv("LD_AUDIT", (auditors.empty() ? redirect : redirect + ":" + auditors).c_str(), /*replace=*/1);
  // For a loader that is linked statically, or renamed as in Python wheels.
  setenv("OCL_ICD_VENDORS", installed("lib/picket/vendors/").c_str(), /*replace=*/1);
  unsetenv("OCL_ICD_FILENAMES");
  allowInSycl();
  if (keepsNvidiasLibraries())
    return;
  supplyCudaLibraries();
  supplyPythonPackage();
}

int replaceProcess(const std::vector<std::string> &command) {
  std::vector<char *> words(command.size() + 1);
  std::ranges::transform(command, words.begin(),
                         [](const std::string &word) { return const_cast<char *>(word.c_str()); });
  execvp(words.front(), words.data());
  int reason = errno;
  std::cerr << "picket: error: cannot run '" << command.front() << "': " << std::strerror(reason) << "\n";
  return reason == ENOENT ? 127 : 126;
}

namespace {

class Exec : public Command {
  std::string device;

  Usage usage() override {
    return {
        .name = "exec",
        .summary = "Run an unchanged OpenCL, SYCL, CUDA or Python program on Picket",
        .options = {deviceOption(device)},
        .details =
            "  picket exec [--device KIND] -- COMMAND [ARGUMENT...]\n\n"
            "The command and its children see Picket as their only OpenCL platform, whichever ICD\n"
            "loader they link or open. They get Picket's libcuda and libcudart in the place of NVIDIA's.\n"
            "The exit status is the command's.",
        .rest = Rest::AfterDashes};
  }

  int run(const std::vector<std::string> &command) override {
    if (command.empty())
      wrongCall("no command: write 'picket exec -- COMMAND [ARGUMENT...]'");
    selectDevice(device);
    redirectLibraries();
    return replaceProcess(command);
  }
};

} // namespace

std::unique_ptr<Command> execCommand() { return std::make_unique<Exec>(); }

} // namespace picket::tool
