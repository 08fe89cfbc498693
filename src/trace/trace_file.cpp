#include "tilehost/trace/trace_file.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <nlohmann/json.hpp>
#include <string_view>
#include <system_error>

#include "tilehost/check/report/format.hpp"
#include "tilehost/check/report/stack.hpp"

namespace tilehost::trace {
namespace {

constexpr std::string_view kHead = R"({"otherData":{"time":"units of work, not cycles"},"traceEvents":[
{"ph":"M","pid":1,"name":"process_name","args":{"name":"host"}})";
constexpr std::string_view kTail = "\n]}\n";

// A file's name need not be UTF-8.
std::string quote(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

const char* name_of_row(int row) {
  if (row == Point::kLaunches) return "launches";
  return row == Point::kBlocks ? "blocks" : name_of(static_cast<device::Pipe>(row));
}

}  // namespace

TraceFile::TraceFile(const std::string& path) : path_(path), file_(path) {
  file_ << kHead << kTail << std::flush;
  if (!file_ || file_.tellp() < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the timeline to " + path);
  }
}

// Viewers know processes and threads, so a core is one and a pipe the other. A track is named when it is first used.
std::string TraceFile::locate(const Point& point) {
  const bool is_host = point.row == Point::kLaunches;
  const int process = is_host ? 1 : 1000 * (static_cast<int>(point.kind) + 1) + point.core;
  const int thread = 10 * process + point.row;
  if (!is_host && named_tracks_.emplace(process, 0).second) {
    pending_ += fmt::format(
        ",\n"
        R"({{"ph":"M","pid":{},"name":"process_name","args":{{"name":"{} {}"}}}})",
        process, name_of(point.kind), point.core);
  }
  if (named_tracks_.emplace(process, thread).second) {
    pending_ += fmt::format(
        ",\n"
        R"({{"ph":"M","pid":{},"tid":{},"name":"thread_name","args":{{"name":"{}"}}}})",
        process, thread, name_of_row(point.row));
  }
  return fmt::format(R"("pid":{},"tid":{},"ts":{})", process, thread, point.time);
}

const std::string& TraceFile::source_of(device::Site site) {
  const auto [entry, added] = sources_.try_emplace(site);
  if (added) {
    std::string lines;
    for (const check::Frame& frame : check::user_frames(site)) {
      lines += fmt::format("{}{}:{}", lines.empty() ? "" : " < ", frame.file, frame.line);
    }
    entry->second = quote(lines);
  }
  return entry->second;
}

void TraceFile::add(const Slice& slice) {
  const std::string place = locate(slice.start);
  std::string details = slice.site == device::Site::kUnknown ? "" : "\"source\":" + source_of(slice.site);
  if (slice.stalled != 0) details += fmt::format("{}\"stalled\":{}", details.empty() ? "" : ",", slice.stalled);
  pending_ += fmt::format(
      ",\n"
      R"({{"ph":"X",{},"dur":{},"name":{},"args":{{{}}}}})",
      place, slice.duration, quote(slice.name), details);
}

void TraceFile::add(const Arrow& arrow) {
  const std::string from = locate(arrow.from);
  const std::string to = locate(arrow.to);
  pending_ += fmt::format(
      ",\n"
      R"({{"ph":"s",{0},"id":{2},"cat":"sync","name":"flag"}})"
      ",\n"
      R"({{"ph":"f",{1},"id":{2},"cat":"sync","name":"flag","bp":"e"}})",
      from, to, ++arrows_);
}

void TraceFile::add(const device::Finding& finding, const Point& point) {
  const std::string place = locate(point);
  pending_ += fmt::format(
      ",\n"
      R"({{"ph":"i","s":"t",{},"cat":"finding","name":"{}: {}","args":{{"message":{},"source":{}}}}})",
      place, check::name_of(finding.severity), check::name_of(finding.kind), quote(finding.text),
      source_of(finding.site));
}

void TraceFile::add_remark(const std::string& text, Time time) {
  const std::string place = locate({.time = time});
  pending_ += fmt::format(
      ",\n"
      R"({{"ph":"i","s":"t",{},"name":{}}})",
      place, quote(text));
}

void TraceFile::flush() {
  if (file_) {
    file_.seekp(-std::ssize(kTail), std::ios::cur) << pending_ << kTail << std::flush;
    if (!file_) fmt::print(stderr, "tilehost: warning: cannot write the rest of the timeline to {}\n", path_);
  }
  pending_.clear();
}

}  // namespace tilehost::trace
