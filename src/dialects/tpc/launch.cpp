#include "tilehost/dialects/tpc/launch.hpp"

#include <fmt/core.h>

#include <climits>
#include <stdexcept>

#include "tilehost/device/core.hpp"
#include "tilehost/device/host_lock.hpp"
#include "tilehost/device/settings.hpp"
#include "tilehost/dialects/tpc/runtime/audit.hpp"

namespace tilehost::tpc {
namespace {

template <typename... Values>
void require(bool condition, fmt::format_string<Values...> text, Values&&... values) {
  if (!condition) throw std::invalid_argument(fmt::format(text, std::forward<Values>(values)...));
}

// To the device a TPC is a vector core with no buffers: its local memory is the kernel's variables.
const device::Chip& device_chip(const GaudiChip& gaudi) {
  static const auto chips = [] {
    std::array<device::Chip, kChips.size()> all = {};
    for (std::size_t index = 0; index < all.size(); ++index) {
      all[index] = device::chip_without_buffers(kChips[index].name, kChips[index].cores);
    }
    return all;
  }();
  return chips[gaudi.generation - 1];
}

void validate(const Program& program, const std::vector<Tensor>& tensors, std::size_t words) {
  const auto [wanted_tensors, wanted_words] = program.signature;
  require(std::ssize(tensors) <= kMaxTensors && words <= kMaxWords,
          "a launch has at most {} tensors and {} scalar words", kMaxTensors, kMaxWords);
  require(std::ssize(tensors) >= wanted_tensors, "{} takes {} tensors, and is given {}", program.name, wanted_tensors,
          tensors.size());
  require(static_cast<int>(words) >= wanted_words, "{} takes {} scalar words, and is given {}", program.name,
          wanted_words, words);
  for (const Tensor& tensor : tensors) {
    const auto number = &tensor - tensors.data();
    const int size = tensor.element_bytes;
    require(size == 1 || size == 2 || size == 4, "tensor {} has {}-byte elements; they must have 1, 2 or 4", number,
            size);
    require(tensor.strides[0] == 1, "dimension 0 of tensor {} is not contiguous", number);
    require(tensor.data != nullptr || Descriptor(tensor).elements == 0, "tensor {} has no memory", number);
    for (const std::optional<Reach>& reach : tensor.pattern) {
      require(!reach || (reach->index_dim >= 0 && reach->index_dim < kRank),
              "the pattern of tensor {} names no index-space dimension", number);
    }
  }
}

}  // namespace

Sizes::Sizes(std::initializer_list<std::int64_t> sizes) {
  require(sizes.size() <= kRank, "{} dimensions are given; the limit is {}", sizes.size(), kRank);
  for (const std::int64_t size : sizes) {
    require(size >= 0 && size <= INT_MAX, "a size of {} is out of range", size);
    dims[rank++] = static_cast<std::uint32_t>(size);
  }
}

Tensor::Tensor(const void* data, int element_bytes, const Sizes& sizes)
    : data(const_cast<void*>(data)), element_bytes(element_bytes), sizes(sizes), strides() {
  std::uint64_t stride = 1;
  for (int dim = 0; dim < std::max(1, sizes.rank); stride *= sizes.dims[dim++]) {
    require(stride <= UINT32_MAX, "dimension {} needs a stride of more than 32 bits", dim);
    strides[dim] = static_cast<std::uint32_t>(stride);
  }
}

void Kernel::launch(const Sizes& index_space, const std::vector<Tensor>& tensors,
                    const std::vector<std::uint32_t>& words) const {
  const Program& program = *program_;
  validate(program, tensors, words.size());
  if (std::count(index_space.dims.begin(), index_space.dims.end(), 0) != 0) return;
  check_local_memory(program, false);

  const auto lock = device::lock_device();
  const std::vector<Descriptor> descriptors(tensors.begin(), tensors.end());
  const Split split(index_space.dims, program.chip->cores);
  std::optional<LaunchAudit> audit;
  if (device::settings().check) audit.emplace(tensors, descriptors, split);
  std::vector<device::Entry> entries(split.count());
  for (int core = 0; core < split.count(); ++core) entries[core] = program.entry(core);

  device::run(
      {program.name.c_str(), &device_chip(*program.chip), device::kVectorBlock, split.count(), device::kHost}, [&] {
        const int core = device::Core::current().index();
        const CoreState state(program, descriptors, core, split.box(core), audit ? &audit->core(core) : nullptr);
        entries[core](words.data());
      });
  if (audit) audit->report_shared_elements();
}

}  // namespace tilehost::tpc
