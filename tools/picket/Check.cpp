#include "Exec.h"
#include "Files.h"
#include "Mending.h"
#include "Run.h"
#include "SourceTree.h"
#include "Supervise.h"
#include "devices/check/Options.h"
#include "devices/check/report/Formats.h"
#include "devices/check/report/Reporter.h"
#include "devices/check/report/Suppressions.h"
#include "support/Error.h"
#include "support/Text.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <bit>
#include <csignal>
#include <filesystem>
#include <iostream>
#include <sys/prctl.h>
#include <unistd.h>

namespace picket::tool {
namespace {

constexpr int foundFaults = 1;

uint64_t parseNumber(const std::string &option, llvm::StringRef text) {
  uint64_t number = 0;
  if (text.getAsInteger(10, number))
    wrongCall(option + " is '" + text.str() + "', but must be a whole number");
  return number;
}

/// Some file systems call every file executable, so a name with an extension may still be a kernel's.
bool isProgram(const std::string &path) {
  return !llvm::sys::path::has_extension(path) && llvm::sys::fs::can_execute(path);
}

class Check : public Command {
  KernelRun launch;
  std::vector<std::string> kernels;
  std::string format = "text", output, checks, suppressions, subGroupSize, seed, stepLimit, firstLaunches;
  bool assumeLockstep = false, strict = false;
  bool fix = false, diff = false;

  Usage usage() override {
    std::vector<Option> all{
        {"--format", &format, "FORMAT", "The report's form", {"text", "json", "sarif"}},
        {"--output", &output, "FILE", "Write the report here, and not only to the terminal"},
        {"-k,--kernel", &kernels, "PATTERN", "Check only these kernels. With FILE, the one to launch"},
        {"--first-launches", &firstLaunches, "N",
         "Check N launches of each kernel and shape, and run the rest fast"},
        {"--checks", &checks, "KINDS", "Report only these kinds of finding, separated by commas"},
        {"--suppressions", &suppressions, "FILE", "Leave out the findings that its rules match"},
        {"--sub-group-size", &subGroupSize, "N", "A power of two up to 128, for kernels that require none"},
        {"--assume-lockstep", &assumeLockstep, "", "Run the lanes of a sub-group in lockstep"},
        {"--seed", &seed, "N", "Vary the schedule. 0 runs work-items in order"},
        {"--step-limit", &stepLimit, "N", "End a launch after this many loop iterations of one group, or 0"},
        {"--fix", &fix, "", "Edit the source where the repair changes a flag, a scope or an order"},
        {"--diff", &diff, "", "Write those edits to standard output as a patch, and change no file"},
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
    if (!firstLaunches.empty())
      options.firstLaunches = parseNumber("--first-launches", firstLaunches);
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
    if (strict) // For the pytest plug-in.
      setenv("PICKET_CHECK_STRICT", "1", /*replace=*/1);
    selectDevice("check");
  }

  /// What the child process does. A file is launched there too, so that no crash or signal takes the report.
  int runChecked(const std::vector<std::string> &command) const {
    // What a kernel or the command prints must not get into a report on standard output.
    if (diff || (format != "text" && output.empty()))
      dup2(STDERR_FILENO, STDOUT_FILENO);
    if (!command.empty())
      return replaceProcess(command);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    launch.run();
    return 0;
  }

  /// Makes or shows the edits, if an option asks for that. Returns them if the report needs them.
  std::vector<check::Mend> mend(const check::Report &report, const std::vector<std::string> &subjects,
                                const Ending &ending) const {
    if (!fix && !diff && format == "text")
      return {};
    Mending mending(report, subjects);
    if (fix && llvm::is_contained({SIGINT, SIGTERM, SIGHUP, SIGQUIT}, ending.signal))
      std::cerr << "picket check: no file was changed, since the check was interrupted\n";
    else if (fix)
      mending.apply();
    if (fix || diff)
      std::cerr << mending.account(check::errorStreamHasColour());
    if (diff)
      writeFile("-",
                {isatty(STDOUT_FILENO) ? printable(check::withLineFeeds(mending.diff())) : mending.diff()});
    return mending.mends();
  }

  std::string formatted(check::Report report, std::vector<check::Mend> mends,
                        const std::vector<std::string> &subjects) const {
    if (format == "json")
      return check::toJson(report, mends);
    if (format == "sarif") {
      placeInRepository(report, subjects);
      for (check::Mend &mend : mends)
        for (check::Edit &edit : mend.edits)
          edit.file = pathInRepository(edit.file);
      return check::toSarif(report, mends);
    }
    return check::toText(report.findings, /*colour=*/false) + check::summarize(report, /*colour=*/false);
  }

  int run(const std::vector<std::string> &command) override {
    if (command.empty() && launch.global.empty() && launch.grid.empty() && isProgram(launch.file.path))
      wrongCall("'" + launch.file.path + "' is a program: write 'picket check -- " + launch.file.path + "'");
    if (command.empty() == launch.file.path.empty())
      wrongCall(
          "write either 'picket check -- COMMAND [ARGUMENT...]' or 'picket check FILE --global SIZES ...'");
    if (command.empty() && kernels.size() > 1)
      wrongCall("--kernel can name only one kernel of a file");
    if (command.empty() && !kernels.empty())
      launch.file.kernel = std::exchange(kernels, {}).front();
    if (!command.empty() && !(launch.global.empty() && launch.grid.empty() && launch.arguments.empty()))
      wrongCall("--global, --grid and --arg go with a FILE, not with a command");
    if (fix && diff)
      wrongCall("give either --fix or --diff");
    if (diff && (output == "-" || (format != "text" && output.empty())))
      wrongCall("--diff takes standard output, so the report needs --output FILE");
    exportOptions();
    if (!command.empty())
      redirectLibraries();
    // Now, since a long check must not end in a report that has nowhere to go.
    std::optional<OutputFile> destination;
    if (format != "text" || !output.empty())
      destination.emplace(output.empty() ? "-" : output);

    check::Receiver receiver;
    setenv(check::channelVariable, receiver.address().c_str(), /*replace=*/1);
    unsetenv(check::journalVariable);
    check::Board board;
    std::optional<Ending> ending = forkAndSupervise(receiver.descriptor(), [&] {
      receiver.receive(board);
      board.showOverdue();
    });
    if (!ending)
      return runChecked(command);

    bool isWhole = receiver.finish(board);
    check::Report report = board.close();
    if (ending->signal)
      std::cerr << "picket check: the " << (command.empty() ? "launch" : "command")
                << " was ended by a signal: " << strsignal(ending->signal) << "\n";
    else if (command.empty() && ending->status != 0 &&
             report.checkedLaunches + report.skippedLaunches + report.unfinishedLaunches == 0)
      return ending->status; // The file or its arguments were refused.
    if (!isWhole)
      std::cerr << "picket check: findings may be missing, since a process ended while it was reporting\n";
    std::cerr << check::summarize(report, check::errorStreamHasColour());
    std::vector<std::string> subjects = command.empty() ? std::vector{launch.file.path} : command;
    std::vector<check::Mend> mends = mend(report, subjects, *ending);
    if (destination)
      destination->write({formatted(report, std::move(mends), subjects)});
    bool fails = !isWhole || report.errorCount() > 0 ||
                 (strict && (report.warningCount() > 0 || report.checkedLaunches == 0));
    return fails ? foundFaults : ending->status;
  }
};

} // namespace

std::unique_ptr<Command> checkCommand() { return std::make_unique<Check>(); }

} // namespace picket::tool
