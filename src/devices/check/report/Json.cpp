#include "devices/check/report/Formats.h"
#include "support/Version.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

using namespace llvm;

namespace picket::check {
namespace {

constexpr int formatVersion = 1;

/// Source text may be in any encoding.
json::Value text(const std::string &bytes) { return json::isUTF8(bytes) ? bytes : json::fixUTF8(bytes); }

std::string print(json::Value value, bool indented) {
  return formatv(indented ? "{0:2}\n" : "{0}\n", std::move(value));
}

std::string percentEncoded(StringRef path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (char byte : path)
    uri +=
        isAlnum(byte) || StringRef("/-._~").contains(byte) ? std::string(1, byte) : "%" + toHex({&byte, 1});
  return uri;
}

json::Object sarifMessage(const std::string &message, const std::string &advice) {
  return json::Object{{"text", text(advice.empty() ? message : message + ": " + advice)}};
}

json::Object sarifLocation(const Location &at) {
  json::Object location{{"message", sarifMessage(at.message, at.advice)},
                        {"logicalLocations", json::Array{json::Object{{"name", text(at.function)}}}}};
  if (at.line == 0)
    return location;
  json::Object region{{"startLine", at.line}, {"snippet", json::Object{{"text", text(at.source)}}}};
  if (at.column)
    region["startColumn"] = at.column;
  location["physicalLocation"] = json::Object{
      {"artifactLocation", json::Object{{"uri", percentEncoded(at.file)}}}, {"region", std::move(region)}};
  return location;
}

json::Object sarifResult(const Finding &finding) {
  json::Array related;
  for (const Location &at : concat<const Location>(drop_begin(finding.locations), finding.notes)) {
    json::Object location = sarifLocation(at);
    location["id"] = related.size();
    related.push_back(std::move(location));
  }
  json::Object properties{{"kernel", text(finding.kernel)}};
  std::string message = finding.message;
  if (finding.cause) {
    properties["cause"] = nameOf(*finding.cause);
    message += formatv(" ({0})", nameOf(*finding.cause));
  }
  return json::Object{{"ruleId", nameOf(finding.kind)},
                      {"level", finding.isWarning ? "warning" : "error"},
                      {"message", sarifMessage(message, finding.advice)},
                      {"locations", json::Array{sarifLocation(finding.locations.front())}},
                      {"relatedLocations", std::move(related)},
                      {"occurrenceCount", finding.count},
                      {"properties", std::move(properties)}};
}

} // namespace

// LLVM finds these four by their arguments' namespace.

static json::Value toJSON(const Location &at) {
  return json::Object{{"file", text(at.file)},     {"line", at.line},
                      {"column", at.column},       {"function", text(at.function)},
                      {"source", text(at.source)}, {"message", text(at.message)},
                      {"advice", text(at.advice)}};
}

static json::Value toJSON(const Finding &finding) {
  json::Object object{{"kind", nameOf(finding.kind)},
                      {"kernel", text(finding.kernel)},
                      {"variable", text(finding.variable)},
                      {"message", text(finding.message)},
                      {"advice", text(finding.advice)},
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
  return print(json::Object{{"version", formatVersion},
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

std::string toSarif(const Report &report) {
  json::Array rules;
  for (const char *kind : kindNames)
    rules.push_back(json::Object{{"id", kind}});
  json::Array results;
  for (const Finding &finding : report.findings)
    results.push_back(sarifResult(finding));
  json::Object driver{
      {"name", "Picket"}, {"version", std::string(versionString())}, {"rules", std::move(rules)}};
  json::Object run{
      {"tool", json::Object{{"driver", std::move(driver)}}},
      {"invocations", json::Array{json::Object{{"executionSuccessful", report.checkedLaunches > 0}}}},
      {"results", std::move(results)}};
  return print(json::Object{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                            {"version", "2.1.0"},
                            {"runs", json::Array{std::move(run)}}},
               true);
}

} // namespace picket::check
