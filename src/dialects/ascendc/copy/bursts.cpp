// Copies of whole 32-byte blocks.
#include <fmt/core.h>

#include "tilehost/dialects/ascendc/copy/cached_transfer.hpp"
#include "tilehost/dialects/ascendc/cube/copies.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::ascendc {
namespace {

constexpr const char* kCall = "DataCopy";

std::int64_t whole_blocks(std::uint64_t bits, const char* fix) {
  const auto bytes = static_cast<std::int64_t>(bits / (8 * kBlockBytes)) * kBlockBytes;
  if (bits % (8 * kBlockBytes) != 0 && checking()) [[unlikely]] {
    warn(fmt::format("DataCopy moves {} of the {} bytes asked for, because a count rounds down to 32 bytes", bytes,
                     (bits + 7) / 8),
         fix);
  }
  return bytes;
}

engine::Axis bursts(const AscendC::DataCopyParams& params, std::int64_t gap) {
  return {params.blockCount, (params.blockLen + gap) * kBlockBytes};
}

bool both_unified(LocalRef to, LocalRef from) {
  for (const LocalRef side : {to, from}) {
    if (side.space() == Space::kGlobal) fail_unplaced(kCall, side);
  }
  return to.space() == Space::kUnified && from.space() == Space::kUnified;
}

void copy_within_unified(LocalRef to, LocalRef from, engine::Axis written, engine::Axis read, std::int64_t bytes) {
  Core& core = Core::current();
  if (!runs_on(core, kCall, CoreKind::kVector)) return;
  const Operand sides[] = {operand_of(core, kCall, to.as(DType::kU8), Use::kWrite, {written, {bytes, 1}}),
                           operand_of(core, kCall, from.as(DType::kU8), Use::kRead, {read, {bytes, 1}})};
  if (checking()) {
    check_extent(kCall, to, sides[0]);
    check_extent(kCall, from, sides[1]);
  }
  core.issue(traits_of(core, kCall, Pipe::kVector, to, Dataflow::kMove), sides,
             [](const Operand* all) { engine::copy(all[0].view, all[1].view); });
}

void issue_run(Direction direction, LocalRef local, GlobalRef global, std::uint64_t bits) {
  const Dma dma(kCall, direction, local);
  if (!dma.runs_here()) return;
  const std::int64_t bytes = whole_blocks(bits, "use DataCopyPad, or round the count up");
  // The commonest copy builds its operands where they are issued from.
  const auto on_chip = [&] { return dma.on_chip(DType::kU8, {{bytes, 1}}); };
  const auto in_global = [&] { return dma.in_global(global.data, DType::kU8, {{bytes, 1}}); };
  direction == Direction::kLoad ? dma.move({on_chip(), in_global()}) : dma.move({in_global(), on_chip()});
}

void issue_bursts(Direction direction, LocalRef local, GlobalRef global, AscendC::DataCopyParams params) {
  const Dma dma(kCall, direction, local);
  if (!dma.runs_here()) return;
  dma.limit("blockCount", params.blockCount, kMaxBursts);
  const bool loads = direction == Direction::kLoad;
  const engine::Axis burst = {params.blockLen * kBlockBytes, 1};
  dma.move(dma.on_chip(DType::kU8, {bursts(params, loads ? params.dstGap : params.srcGap), burst}),
           dma.in_global(global.data, DType::kU8, {bursts(params, loads ? params.srcGap : params.dstGap), burst}));
}

template <auto Call, typename Size>
[[gnu::always_inline]] inline void issue_transfer(Direction direction, LocalRef local, GlobalRef global, Size size) {
  if (direction == Direction::kStore) return issue_store<Call>(direction, local, global, size);
  Core::current().issue_cached<Call>(direction, local, global, size);
}

void issue_run_within(LocalRef to, LocalRef from, std::uint64_t bits) {
  copy_within_unified(to, from, {1, 0}, {1, 0}, whole_blocks(bits, "round the count up, or use Adds with 0"));
}

void issue_bursts_within(LocalRef to, LocalRef from, AscendC::DataCopyParams params) {
  Dma(kCall, Direction::kLoad, to).limit("blockCount", params.blockCount, kMaxBursts);
  copy_within_unified(to, from, bursts(params, params.dstGap), bursts(params, params.srcGap),
                      params.blockLen * kBlockBytes);
}

}  // namespace

void copy_run(Direction direction, LocalRef local, GlobalRef global, std::uint64_t bits) {
  issue_transfer<issue_run>(direction, local, global, bits);
}

void copy_bursts(Direction direction, LocalRef local, GlobalRef global, AscendC::DataCopyParams params) {
  issue_transfer<issue_bursts>(direction, local, global, params);
}

void copy_on_chip(LocalRef to, LocalRef from, std::uint32_t count, std::uint32_t element_bits) {
  if (!both_unified(to, from)) return copy_between_buffers(to, from, count);
  Core::current().issue_cached<issue_run_within>(to, from, std::uint64_t{count} * element_bits);
}

void copy_on_chip(LocalRef to, LocalRef from, AscendC::DataCopyParams params) {
  if (!both_unified(to, from)) return copy_between_buffers(to, from, params);
  Core::current().issue_cached<issue_bursts_within>(to, from, params);
}

// The vendor fills spare unified buffer on the vector pipe and stores that, so the store follows vector work.
void fill_global(GlobalRef to, std::uint32_t count, std::uint64_t bits) {
  const Dma dma("InitOutput", Direction::kStore, LocalRef(TPosition::VECOUT, 0, 0).for_call(to.type, to.auto_sync));
  if (dma.core().kind() == CoreKind::kCube) return;
  dma.core().order(Pipe::kVector, Pipe::kMte3);
  dma.fill(dma.in_global(to.data, to.type, {{count, numeric::size_of(to.type)}}), bits);
}

}  // namespace tilehost::ascendc
