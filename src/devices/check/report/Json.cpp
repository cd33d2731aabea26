#include "devices/check/report/Formats.h"
#include "devices/check/report/JsonText.h"

using namespace llvm;

namespace picket::check {
namespace {

constexpr int formatVersion = 1;

} // namespace

// LLVM finds these four by their arguments' namespace.

static json::Value toJSON(const Location &at) {
  return json::Object{{"file", jsonText(at.file)},     {"line", at.line},
                      {"column", at.column},           {"function", jsonText(at.function)},
                      {"source", jsonText(at.source)}, {"message", jsonText(at.message)},
                      {"advice", jsonText(at.advice)}};
}

static json::Value toJSON(const Finding &finding) {
  json::Object object{{"kind", nameOf(finding.kind)},
                      {"kernel", jsonText(finding.kernel)},
                      {"variable", jsonText(finding.variable)},
                      {"message", jsonText(finding.message)},
                      {"advice", jsonText(finding.advice)},
                      {"locations", finding.locations},
                      {"notes", finding.notes},
                      {"count", finding.count}};
  if (finding.cause)
    object["cause"] = nameOf(*finding.cause);
  return object;
}

static bool fromJSON(const json::Value &value, Location &at, json::Path path) {
  json::ObjectMapper in(value, path);
  return in && in.map("file", at.file) && in.map("line", at.line) && in.map("column", at.column) &&
         in.map("function", at.function) && in.map("source", at.source) && in.map("message", at.message) &&
         in.map("advice", at.advice);
}

static bool fromJSON(const json::Value &value, Finding &finding, json::Path path) {
  json::ObjectMapper in(value, path);
  std::string kind;
  std::string cause;
  if (!(in && in.map("kind", kind) && parseKind(kind) && in.mapOptional("cause", cause)))
    return false;
  finding.kind = *parseKind(kind);
  finding.cause = parseCause(cause);
  return in.map("kernel", finding.kernel) && in.map("variable", finding.variable) &&
         in.map("message", finding.message) && in.map("advice", finding.advice) &&
         in.map("locations", finding.locations) && in.map("notes", finding.notes) &&
         in.map("count", finding.count) && !finding.locations.empty();
}

std::string toJson(const Report &report, bool indented) {
  json::Array findings;
  json::Array warnings;
  for (const Finding &finding : report.findings)
    (finding.isWarning ? warnings : findings).push_back(finding);
  return printJson(json::Object{{"version", formatVersion},
                                {"findings", std::move(findings)},
                                {"warnings", std::move(warnings)},
                                {"checked_launches", report.checkedLaunches},
                                {"skipped_launches", report.skippedLaunches},
                                {"unfinished_launches", report.unfinishedLaunches},
                                {"suppressed", report.suppressed}},
                   indented);
}

std::optional<Report> parseJson(std::string_view text) {
  std::optional<json::Value> value = expectedToOptional(json::parse(text));
  if (!value)
    return std::nullopt;
  json::Path::Root root;
  json::ObjectMapper in(*value, root);
  Report report;
  std::vector<Finding> warnings;
  if (!(in && in.map("findings", report.findings) && in.map("warnings", warnings) &&
        in.map("checked_launches", report.checkedLaunches) &&
        in.map("skipped_launches", report.skippedLaunches) && in.map("suppressed", report.suppressed) &&
        in.map("unfinished_launches", report.unfinishedLaunches)))
    return std::nullopt;
  for (Finding &warning : warnings) {
    warning.isWarning = true;
    report.findings.push_back(std::move(warning));
  }
  return report;
}

} // namespace picket::check
