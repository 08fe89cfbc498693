// Finding and loading packaged kernels.
#include "tilehost/dialects/tpc/runtime/program.hpp"

#include <elf.h>
#include <fmt/core.h>

#include <charconv>
#include <map>
#include <memory>
#include <stdexcept>
#include <vector>

#include "tilehost/device/host_lock.hpp"
#include "tilehost/device/image.hpp"
#include "tilehost/dialects/tpc/launch.hpp"
#include "tilehost/dialects/tpc/package.hpp"

namespace tilehost::tpc {
namespace {

[[noreturn]] void reject_package() {
  throw std::invalid_argument("these bytes are not a whole TPC-C kernel from this version of tilehost-c++");
}

struct Package {
  const GaudiChip* chip;
  std::string_view name;
  std::size_t checksum;
  std::string_view image;
  std::string_view whole;
};

Package find_package(std::string_view bytes) {
  const std::size_t start = bytes.find(kPackageMark);
  if (start == std::string_view::npos) reject_package();
  std::string_view rest = bytes.substr(start);
  const auto take = [&rest](std::size_t size, std::size_t gap) {
    if (size > rest.size() || gap > rest.size() - size) reject_package();
    return std::exchange(rest, rest.substr(size + gap)).substr(0, size);
  };
  const auto field = [&] { return take(rest.find('\0'), 1); };
  const auto number = [&] {
    const std::string_view digits = field();
    std::size_t value = 0;
    std::from_chars(digits.begin(), digits.end(), value);
    return value;
  };
  field();
  Package package = {find_gaudi(field()), field(), 0, {}, {}};
  const std::size_t size = number();
  package.checksum = number();
  package.image = take(size, 0);
  package.whole = bytes.substr(start, rest.data() - &bytes[start]);
  if (package.chip == nullptr || !package.image.starts_with(ELFMAG)) reject_package();
  return package;
}

// Vectors are the variables that are a whole number of them.
LocalBytes measure_variables(std::string_view image) {
  LocalBytes bytes;
  for (const auto [size, alignment] : device::variables_of(image)) {
    (size % kVectorBytes == 0 && alignment >= alignof(Mask) ? bytes.vector : bytes.scalar) += size;
  }
  return bytes;
}

// Loaded once for each content, and kept: findings refer to its code.
Kernel load(std::string_view bytes) {
  static auto& programs = *new std::map<std::string, Program, std::less<>>;
  const Package given = find_package(bytes);
  const auto lock = device::lock_device();
  if (const auto known = programs.find(given.whole); known != programs.end()) return Kernel(known->second);

  if (checksum_of(given.image) != given.checksum) reject_package();
  const LocalBytes local = measure_variables(given.image);
  auto& [copy, program] = *programs.try_emplace(std::string(given.whole)).first;
  const Package package = find_package(copy);
  const auto image = std::make_shared<device::Image>(package.image);
  program = {
      .name = std::string(package.name),
      .chip = package.chip,
      .signature = reinterpret_cast<Signature (*)()>(
          reinterpret_cast<void*>(image->kernel(kKernelTable, kSignatureExport, 0)))(),
      .entry =
          [image](int core) { return reinterpret_cast<device::Entry>(image->kernel(kKernelTable, kRunExport, core)); },
      .local = local,
  };
  return Kernel(program);
}

std::vector<std::string_view>& linked_packages() {
  static std::vector<std::string_view> packages;
  return packages;
}

}  // namespace

Kernel Kernel::named(std::string_view name) {
  std::vector<std::string_view> matches = linked_packages();
  std::erase_if(matches, [name](std::string_view package) { return find_package(package).name != name; });
  if (matches.size() == 1) return load(matches.front());
  throw std::invalid_argument(fmt::format("{} TPC-C kernel named '{}' is linked into this program",
                                          matches.empty() ? "no" : "more than one", name));
}

Kernel Kernel::from_object(const void* bytes, std::size_t size) {
  return load({static_cast<const char*>(bytes), size});
}

}  // namespace tilehost::tpc

void tilehost_tpc_register(const char* begin, const char* end) {
  tilehost::tpc::linked_packages().emplace_back(begin, end);
}
