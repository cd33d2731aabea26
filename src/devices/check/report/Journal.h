#pragma once
// How the processes of a checked command give their findings to one report. Each appends a line of JSON after
// every launch, and now and then during a long one, so that a crash or a time-out loses little.

#include "devices/check/report/Finding.h"

namespace picket::check {

/// Names the journal for the processes under `picket check`.
inline constexpr const char *journalVariable = "PICKET_CHECK_JOURNAL";

/// False if the journal is gone, as when a process outlives `picket check`.
bool appendToJournal(const std::string &path, const Report &report);

Report readJournal(const std::string &path);

} // namespace picket::check
