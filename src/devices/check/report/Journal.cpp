#include "devices/check/report/Journal.h"

#include "devices/check/report/Formats.h"

#include <fcntl.h>
#include <fstream>
#include <unistd.h>

namespace picket::check {

bool appendToJournal(const std::string &path, const Report &report) {
  int file = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file < 0)
    return false;
  // One write, so that the lines of several processes do not mix.
  std::string line = toJson(report, /*indented=*/false);
  bool whole = write(file, line.data(), line.size()) == static_cast<ssize_t>(line.size());
  close(file);
  return whole;
}

Report readJournal(const std::string &path) {
  Report merged;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);)
    if (std::optional<Report> report = parseJson(line))
      merged.add(*report);
  // A launch counts its faults only at its end.
  for (Finding &finding : merged.findings)
    finding.count = std::max<uint64_t>(finding.count, 1);
  return merged;
}

} // namespace picket::check
