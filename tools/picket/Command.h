#pragma once
// A subcommand describes its options as data, so that only Main.cpp has to compile CLI11.

#include "support/Error.h"

#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace picket::tool {

struct Option {
  std::string names; ///< Such as "-o,--output". A name without a dash is positional.
  /// A flag, a value (what it holds is the default), or a value that may be given many times.
  std::variant<bool *, std::string *, std::vector<std::string> *> target;
  std::string valueName; ///< For the help text, such as "FILE".
  std::string help;
  std::vector<std::string> choices{}; ///< Empty for any.
};

/// Which words of the command line are not read as options, and go to `Command::run`.
enum class Rest {
  None,
  AfterDashes, ///< Those after `--`.
  All,         ///< Every word after the subcommand's name, `--help` too.
};

struct Usage {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  std::string details; ///< The end of the help text.
  Rest rest = Rest::None;
};

class Command {
public:
  virtual ~Command() = default;
  virtual Usage usage() = 0;
  /// Returns the exit status. An `Error` is printed, and gives 2 for a wrong call and otherwise 1.
  virtual int run(const std::vector<std::string> &rest) = 0;
};

[[noreturn]] inline void wrongCall(const std::string &message) {
  throw Error(ErrorKind::InvalidArgument, message);
}

std::unique_ptr<Command> devicesCommand();
std::unique_ptr<Command> runCommand();
std::unique_ptr<Command> checkCommand();
std::unique_ptr<Command> execCommand();
std::unique_ptr<Command> compileCommand();
std::unique_ptr<Command> ccCommand();

} // namespace picket::tool
