#include <nlohmann/json.hpp>

#include "tilehost/check/report/format.hpp"
#include "tilehost/check/report/stack.hpp"

namespace tilehost::check {
namespace {

using Json = nlohmann::ordered_json;

void add_remark(Json& object, const std::string& text, device::Site site) {
  const std::vector<Frame>& frames = user_frames(site);
  object["message"] = text;
  object["file"] = frames.empty() ? "" : frames.front().file;
  object["line"] = frames.empty() ? 0 : frames.front().line;
  Json& stack = object["stack"] = Json::array();
  for (const Frame& frame : frames) {
    Json& entry = stack.emplace_back();
    entry["function"] = frame.function;
    entry["file"] = frame.file;
    entry["line"] = frame.line;
  }
}

}  // namespace

std::string format_json(std::span<const device::Finding> findings) {
  Json report;
  Json& list = report["findings"] = Json::array();
  for (const device::Finding& finding : findings) {
    Json& entry = list.emplace_back();
    entry["kind"] = name_of(finding.kind);
    entry["severity"] = name_of(finding.severity);
    add_remark(entry, finding.text, finding.site);
    entry["place"] = finding.place;
    entry["fix"] = finding.fix;
    Json& notes = entry["notes"] = Json::array();
    for (const device::Note& note : finding.notes) add_remark(notes.emplace_back(), note.text, note.site);
  }
  // A file's name need not be UTF-8.
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace tilehost::check
