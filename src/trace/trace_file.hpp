// A file in the Trace Event Format. It is whole after each `flush`, however the process then ends.
#pragma once

#include <cstdint>
#include <fstream>
#include <map>
#include <set>
#include <string>

#include "tilehost/device/finding.hpp"
#include "tilehost/device/units.hpp"
#include "tilehost/trace/work_model.hpp"

namespace tilehost::trace {

// A moment on one track.
struct Point {
  // Rows of a core: its pipes, then these.
  static constexpr int kBlocks = device::kPipeCount;
  static constexpr int kLaunches = kBlocks + 1;  // The host's only row.

  device::CoreKind kind = {};
  int core = 0;
  int row = kLaunches;
  Time time = 0;
};

struct Slice {
  Point start;
  Time duration;
  std::string name;
  device::Site site = device::Site::kUnknown;
  Time stalled = 0;  // How long the pipe stood idle for it.
};

struct Arrow {
  Point from;
  Point to;
};

class TraceFile {
 public:
  // Throws std::system_error if it cannot be written.
  explicit TraceFile(const std::string& path);

  void add(const Slice& slice);
  void add(const Arrow& arrow);
  void add(const device::Finding& finding, const Point& point);
  void add_remark(const std::string& text, Time time);
  // Says on standard error, once, if the file cannot be written any more.
  void flush();

 private:
  std::string locate(const Point& point);
  const std::string& source_of(device::Site site);

  std::string path_;
  std::ofstream file_;
  std::string pending_;
  std::set<std::pair<int, int>> named_tracks_;
  std::map<device::Site, std::string> sources_;
  std::uint64_t arrows_ = 0;
};

}  // namespace tilehost::trace
