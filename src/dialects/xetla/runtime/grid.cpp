// Shares a launch's work-groups among threads, in the order that suits the kernel.
#include <algorithm>
#include <atomic>

#include "tilehost/device/batches.hpp"
#include "tilehost/device/launch.hpp"
#include "tilehost/device/settings.hpp"
#include "tilehost/dialects/xetla/runtime/work_group.hpp"
#include "tilehost/numeric/integers.hpp"

namespace tilehost::xetla {
namespace {

// Threads that take turns more often than this cut each other's streams of addresses.
constexpr std::int64_t kLeastBatch = 128;

// To the device an Xe core is a vector core with no buffers, which runs one work-group after another.
constexpr device::Chip kXe = device::chip_without_buffers("xe", 64);

}  // namespace

// Products go down each column of the grid, since those work-groups usually share their B. Other kernels go along its
// rows, as memory does. Each core runs one work-group to find out, and the first to finish chooses for all.
void run_grid(const Grid& grid, Kernel kernel, const void* closure) {
  const auto height = static_cast<std::int64_t>(grid.groups[1]);
  const auto width = static_cast<std::int64_t>(grid.groups[2]);
  const auto groups = static_cast<std::int64_t>(grid.groups[0]) * height * width;
  if (groups == 0) return;
  const auto cores = std::min<std::int64_t>(groups, std::min(device::settings().threads, kXe.vector_cores));
  static std::atomic<std::uint64_t> launches = 0;
  const std::uint64_t launch = ++launches;

  device::Batches columns(groups, cores, numeric::round_up(kLeastBatch, height));
  device::Batches rows(groups, cores, groups);
  std::atomic<device::Batches*> chosen = nullptr;
  std::atomic<std::int64_t> trials = 0;
  const auto take_work_groups = [&] {
    WorkGroup& group = WorkGroup::of_this_thread();
    group.run(grid, launch, trials++, kernel, closure);
    device::Batches* unchosen = nullptr;
    chosen.compare_exchange_strong(unchosen, group.has_multiplied() ? &columns : &rows);
    chosen.load()->take([&, by_rows = chosen == &rows](std::int64_t index) {
      if (by_rows) {
        const std::int64_t in_plane = index % (height * width);
        index += in_plane % width * height + in_plane / width - in_plane;
      }
      if (index >= cores) group.run(grid, launch, index, kernel, closure);
    });
  };
  device::run({"the SYCL kernel", &kXe, device::kVectorBlock, cores, device::kHost}, take_work_groups);
}

}  // namespace tilehost::xetla
