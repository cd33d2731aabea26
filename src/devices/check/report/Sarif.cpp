#include "devices/check/report/Formats.h"
#include "devices/check/report/JsonText.h"
#include "support/Version.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace picket::check {
namespace {

std::string percentEncoded(StringRef path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (char byte : path)
    uri +=
        isAlnum(byte) || StringRef("/-._~").contains(byte) ? std::string(1, byte) : "%" + toHex({&byte, 1});
  return uri;
}

json::Object sarifMessage(const std::string &message, const std::string &advice) {
  return json::Object{{"text", jsonText(advice.empty() ? message : message + ": " + advice)}};
}

json::Object sarifLocation(const Location &at) {
  json::Object location{{"message", sarifMessage(at.message, at.advice)},
                        {"logicalLocations", json::Array{json::Object{{"name", jsonText(at.function)}}}}};
  if (at.line == 0)
    return location;
  json::Object region{{"startLine", at.line}, {"snippet", json::Object{{"text", jsonText(at.source)}}}};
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
  json::Object properties{{"kernel", jsonText(finding.kernel)}};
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
      {"columnKind", "unicodeCodePoints"},
      {"results", std::move(results)}};
  return printJson(json::Object{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                                {"version", "2.1.0"},
                                {"runs", json::Array{std::move(run)}}},
                   true);
}

} // namespace picket::check
