#include "tilehost/check/report/stack.hpp"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <link.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>

namespace tilehost::check {
namespace {

namespace fs = std::filesystem;

const link_map* module_at(const void* address) {
  Dl_info info;
  void* module = nullptr;
  return dladdr1(address, &info, &module, RTLD_DL_LINKMAP) != 0 ? static_cast<const link_map*>(module) : nullptr;
}

const link_map* own_module() { return module_at(reinterpret_cast<const void*>(&module_at)); }

fs::path resolve(const fs::path& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(path, error);
  return error ? path : resolved;
}

bool is_below(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

bool is_library_file(const fs::path& file) {
  static const auto& folders =
      *new std::vector<fs::path>{resolve(resolve(own_module()->l_name).parent_path() / "../include/tilehost"),
                                 "/usr/include", "/usr/lib", "/usr/local/include"};
  const fs::path resolved = resolve(file);
  return file.empty() || file.filename().string().starts_with('<') ||
         file.native().find("/libsanitizer/") != std::string::npos ||
         std::any_of(folders.begin(), folders.end(),
                     [&](const fs::path& folder) { return is_below(resolved, folder); });
}

std::string shorten(const fs::path& file) {
  std::error_code error;
  const fs::path here = fs::current_path(error);
  const fs::path normal = file.lexically_normal();
  return !error && here.has_relative_path() && is_below(normal, here) ? normal.lexically_relative(here) : normal;
}

// The linker leaves the code that it discarded at address 0, where it would hide the start of the image.
bool holds(Dwarf_Die& die, Dwarf_Addr address) {
  Dwarf_Addr base = 0;
  Dwarf_Addr begin = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &begin, &end)) > 0;) {
    if (begin > 1 && begin <= address && address < end) return true;
  }
  return false;
}

// Appends the function that holds `address` and the calls inlined into it there, outermost first.
bool find_calls(Dwarf_Die& parent, Dwarf_Addr address, std::vector<Dwarf_Die>& calls) {
  Dwarf_Die child;
  if (dwarf_child(&parent, &child) != 0) return false;
  do {
    const int tag = dwarf_tag(&child);
    const bool is_call = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
    if (is_call && holds(child, address)) {
      calls.push_back(child);
      find_calls(child, address, calls);
      return true;
    }
    if (tag != DW_TAG_inlined_subroutine && find_calls(child, address, calls)) return true;
  } while (dwarf_siblingof(&child, &child) == 0);
  return false;
}

Dwarf_Word number_of(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(&die, name, &attribute), &value);
  return value;
}

// Without its template arguments, which for a tile run to several lines.
std::string name_of(Dwarf_Die& function) {
  const char* found = dwarf_diename(&function);
  const std::string name = found == nullptr ? "?" : found;
  return name.starts_with("operator") ? name : name.substr(0, name.find('<'));
}

void append_frames(Dwarf_Die& unit, Dwarf_Addr address, std::vector<Frame>& frames) {
  Dwarf_Line* row = dwarf_getsrc_die(&unit, address);
  Dwarf_Files* files = nullptr;
  std::vector<Dwarf_Die> calls;
  if (row == nullptr || dwarf_getsrcfiles(&unit, &files, nullptr) != 0 || !find_calls(unit, address, calls)) return;
  Dwarf_Attribute attribute;
  const char* folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
  const char* file = dwarf_linesrc(row, nullptr, nullptr);
  int line = 0;
  dwarf_lineno(row, &line);
  for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
    const fs::path path = file == nullptr ? fs::path() : fs::path(folder == nullptr ? "" : folder) / file;
    if (!is_library_file(path)) frames.push_back({name_of(*call), shorten(path), line});
    file = dwarf_filesrc(files, number_of(*call, DW_AT_call_file), nullptr, nullptr);
    line = static_cast<int>(number_of(*call, DW_AT_call_line));
  }
}

class Resolver {
 public:
  const std::vector<Frame>& frames_of(device::Site site) {
    const std::lock_guard lock(mutex_);
    const auto [entry, added] = stacks_.try_emplace(site);
    if (!added) return entry->second;
    // A return address may already belong to the next line.
    for (const std::uintptr_t address : device::frames_of(site)) append(address - 1, entry->second);
    return entry->second;
  }

 private:
  void append(std::uintptr_t address, std::vector<Frame>& frames) {
    const link_map* module = module_at(reinterpret_cast<const void*>(address));
    if (module == nullptr || module == own_module()) return;
    const auto [entry, added] = modules_.try_emplace({module->l_name, module->l_addr});
    if (added) {
      const char* path = *module->l_name == '\0' ? "/proc/self/exe" : module->l_name;
      entry->second = dwarf_begin(open(path, O_RDONLY | O_CLOEXEC), DWARF_C_READ);
    }
    if (entry->second == nullptr) return;
    Dwarf_Die die;
    for (Dwarf_CU* unit = nullptr; dwarf_get_units(entry->second, unit, &unit, nullptr, nullptr, &die, nullptr) == 0;) {
      if (holds(die, address - module->l_addr)) return append_frames(die, address - module->l_addr, frames);
    }
  }

  std::mutex mutex_;
  std::map<device::Site, std::vector<Frame>> stacks_;
  std::map<std::pair<std::string, std::uintptr_t>, Dwarf*> modules_;
};

}  // namespace

const std::vector<Frame>& user_frames(device::Site site) {
  static auto& resolver = *new Resolver;  // Findings may come during exit.
  return resolver.frames_of(site);
}

std::string name_line(device::Site site, device::Site from) {
  const std::vector<Frame>& own = user_frames(site);
  const std::vector<Frame>& other = user_frames(from);
  if (own.empty()) return "an unknown line";
  // Code between two calls goes in the function that makes both.
  auto [frame, partner] =
      std::mismatch(own.rbegin(), own.rend(), other.rbegin(), other.rend(),
                    [](const Frame& a, const Frame& b) { return a.line == b.line && a.file == b.file; });
  if (frame == own.rend()) --frame;
  const bool same_file = !other.empty() && other.front().file == frame->file && own.front().file == frame->file;
  return same_file ? fmt::format("line {}", frame->line) : fmt::format("{}:{}", frame->file, frame->line);
}

}  // namespace tilehost::check
