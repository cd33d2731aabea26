#include "Exec.h"
#include "Files.h"
#include "Run.h"
#include "devices/check/Options.h"
#include "devices/check/report/Formats.h"
#include "devices/check/report/Journal.h"
#include "devices/check/report/Suppressions.h"
#include "support/Error.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileUtilities.h>

#include <bit>
#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <iostream>
#include <sys/wait.h>
#include <unistd.h>

namespace picket::tool {
namespace {

constexpr int foundFaults = 1;

/// A shell's status for a command that a signal has ended is this plus the signal.
constexpr int signalled = 128;

std::atomic<pid_t> child;

/// Runs the command and returns its status. An interrupt ends only the command, so that there is still a
/// report.
int supervise(const std::vector<std::string> &command) {
  child = fork();
  if (child == 0)
    _exit(replaceProcess(command));
  if (child < 0)
    throw Error(ErrorKind::OutOfResources, std::string("cannot start a process: ") + std::strerror(errno));
  std::signal(SIGINT, SIG_IGN); // The terminal sends it to the command too.
  for (int forwarded : {SIGTERM, SIGHUP})
    std::signal(forwarded, [](int number) { kill(child, number); });
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (!WIFSIGNALED(status))
    return WEXITSTATUS(status);
  std::cerr << "picket check: the command was ended by a signal: " << strsignal(WTERMSIG(status)) << "\n";
  return signalled + WTERMSIG(status);
}

uint64_t parseNumber(const std::string &option, llvm::StringRef text) {
  uint64_t number = 0;
  if (text.getAsInteger(10, number))
    wrongCall(option + " is '" + text.str() + "', but must be a whole number");
  return number;
}

class Check : public Command {
  KernelRun launch;
  std::vector<std::string> kernels;
  std::string format = "text", output, checks, suppressions, subGroupSize, seed, stepLimit;
  bool assumeLockstep = false, strict = false;

  Usage usage() override {
    std::vector<Option> all{
        {"--format", &format, "FORMAT", "The report's form", {"text", "json", "sarif"}},
        {"--output", &output, "FILE", "Write the report here, and not only to the terminal"},
        {"-k,--kernel", &kernels, "PATTERN", "Check only these kernels. With FILE, the one to launch"},
        {"--checks", &checks, "KINDS", "Report only these kinds of finding, separated by commas"},
        {"--suppressions", &suppressions, "FILE", "Leave out the findings that its rules match"},
        {"--sub-group-size", &subGroupSize, "N", "A power of two up to 128, for kernels that require none"},
        {"--assume-lockstep", &assumeLockstep, "", "Run the lanes of a sub-group in lockstep"},
        {"--seed", &seed, "N", "Vary the schedule. 0 runs work-items in order"},
        {"--step-limit", &stepLimit, "N", "End a launch after this many loop iterations of one group, or 0"},
        {"--strict", &strict, "", "Fail on warnings too, and if no kernel was checked"}};
    for (const Option &option : launch.options())
      if (!llvm::StringRef(option.names).contains("--kernel"))
        all.push_back(option);
    return {
        .name = "check",
        .summary = "Find races and other faults in a program's kernels",
        .options = all,
        .details =
            "  picket check [OPTIONS] -- COMMAND [ARGUMENT...]\n"
            "  picket check [OPTIONS] FILE --global SIZES [--arg NAME=VALUE...]\n\n"
            "The exit status is 1 if there are findings, 2 for a wrong call, and otherwise the command's.\n"
            "FILE takes the options of 'picket run', but for --device and --time.",
        .rest = Rest::AfterDashes};
  }

  /// An option wins over its variable.
  void exportOptions() const {
    check::Options options = check::Options::fromSettings();
    if (!kernels.empty())
      options.kernels = kernels;
    if (!checks.empty())
      options.checks = check::Options::parseChecks(checks);
    if (!seed.empty())
      options.seed = parseNumber("--seed", seed);
    if (!stepLimit.empty())
      options.stepLimit = parseNumber("--step-limit", stepLimit);
    uint64_t size =
        subGroupSize.empty() ? options.subGroupSize : parseNumber("--sub-group-size", subGroupSize);
    if (!std::has_single_bit(size) || size > check::Options::largestSubGroup)
      wrongCall("--sub-group-size is " + subGroupSize + ", but must be a power of two up to 128");
    options.subGroupSize = size;
    options.assumeLockstep |= assumeLockstep;
    if (!suppressions.empty())
      options.suppressions = suppressions;
    if (!options.suppressions.empty()) {
      check::Suppressions refusedNowIfWrong(options.suppressions);
      options.suppressions = std::filesystem::absolute(options.suppressions);
    }
    for (const auto &[name, value] : options.toSettings())
      setenv(name.c_str(), value.c_str(), /*replace=*/1);
    selectDevice("check");
  }

  int runChecked(const std::vector<std::string> &command) {
    // What a kernel or the command prints must not get into a report on standard output.
    int reportStream = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    llvm::scope_exit restore([&] {
      dup2(reportStream, STDOUT_FILENO);
      close(reportStream);
    });
    if (format != "text" && output.empty())
      dup2(STDERR_FILENO, STDOUT_FILENO);
    if (!command.empty()) {
      redirectOpenCl();
      return supervise(command);
    }
    try {
      launch.run();
      return 0;
    } catch (const Error &error) {
      if (error.kind() != ErrorKind::KernelFailed)
        throw;
      std::cerr << "picket: error: " << error.what() << "\n";
      return foundFaults;
    }
  }

  void publish(const check::Report &report) const {
    auto asText = [&](bool colour) {
      std::string text;
      for (const check::Finding &finding : report.findings)
        text += check::toText(finding, colour);
      return text + check::summarize(report, colour);
    };
    std::cerr << asText(check::errorStreamHasColour());
    if (format != "text" || !output.empty())
      writeFile(output.empty() ? "-" : output, {format == "json"    ? check::toJson(report, /*indented=*/true)
                                                : format == "sarif" ? check::toSarif(report)
                                                                    : asText(false)});
  }

  int run(const std::vector<std::string> &command) override {
    if (command.empty() == launch.file.path.empty())
      wrongCall(
          "write either 'picket check -- COMMAND [ARGUMENT...]' or 'picket check FILE --global SIZES ...'");
    if (command.empty() && kernels.size() > 1)
      wrongCall("--kernel can name only one kernel of a file");
    if (command.empty() && !kernels.empty())
      launch.file.kernel = std::exchange(kernels, {}).front();
    if (!command.empty() && !(launch.global.empty() && launch.grid.empty() && launch.arguments.empty()))
      wrongCall("--global, --grid and --arg go with a FILE, not with a command");
    if (std::filesystem::is_directory(output))
      wrongCall("cannot write '" + output + "': it is a folder");
    exportOptions();
    // A long check must not end in a report that has nowhere to go.
    if (std::filesystem::path folder = std::filesystem::absolute(output.empty() ? "-" : output).parent_path();
        !output.empty() && !std::filesystem::is_directory(folder))
      wrongCall("cannot write '" + output + "': there is no folder '" + folder.string() + "'");

    llvm::SmallString<128> journal;
    if (std::error_code error = llvm::sys::fs::createTemporaryFile("picket-check", "jsonl", journal))
      throw Error(ErrorKind::OutOfResources, "cannot make a temporary file: " + error.message());
    llvm::FileRemover remover(journal);
    setenv(check::journalVariable, journal.c_str(), /*replace=*/1);

    int status = runChecked(command);
    check::Report report = check::readJournal(journal.c_str());
    publish(report);
    bool fails =
        report.errorCount() > 0 || (strict && (report.warningCount() > 0 || report.checkedLaunches == 0));
    return fails ? foundFaults : status;
  }
};

} // namespace

std::unique_ptr<Command> checkCommand() { return std::make_unique<Check>(); }

} // namespace picket::tool
