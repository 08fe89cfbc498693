#include "tilehost/dialects/ascendc/vector/transpose.hpp"

#include <fmt/core.h>

#include <cstring>

#include "tilehost/dialects/ascendc/vector/call.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::ascendc {
namespace {

using AscendC::TransposeType;

constexpr std::int64_t kBlocks = AscendC::NCHW_CONV_ADDR_LIST_SIZE;

void copy_sides(const Operand* all) { engine::copy(all[0].view, all[1].view); }

// One side of a TransDataTo5HD.
struct BlockList {
  std::uint32_t addresses[kBlocks];
  std::int64_t repeat_step;

  // A single repeat starts one stride in.
  BlockList(const std::uint64_t* list, std::int64_t stride, std::int64_t times, std::int64_t skipped)
      : repeat_step(stride * kBlockBytes) {
    for (std::int64_t block = 0; block < kBlocks; ++block) {
      addresses[block] = static_cast<std::uint32_t>(list[block] + skipped + (times == 1 ? repeat_step : 0));
    }
  }

  std::int64_t step(std::int64_t blocks) const { return std::int64_t{addresses[blocks]} - addresses[0]; }

  // Whether groups of `group` blocks are alike and evenly spaced.
  bool is_regular(std::int64_t group) const {
    for (std::int64_t block = group; block < kBlocks; ++block) {
      if (std::int64_t{addresses[block]} - addresses[block - group] != step(group)) return false;
    }
    return true;
  }

  Operand bounds(const Core& core, Use use, std::int64_t times, std::int64_t bytes) const {
    const auto [low, high] = std::minmax_element(addresses, addresses + kBlocks);
    const std::int64_t length = *high - *low + (times - 1) * repeat_step + bytes;
    return {View::dense(core.address(Space::kUnified, *low), DType::kU8, length), Space::kUnified, use, true,
            static_cast<std::uint16_t>(bytes)};
  }
};

struct Images {
  std::uint16_t count;
  std::uint16_t channels;
  std::uint16_t height;
  std::uint16_t width;
};

void issue_transpose(LocalRef dst, LocalRef src, LocalRef tmp, Images given, TransposeType type) {
  Core& core = Core::current();
  const char* name = "Transpose";
  if (!runs_on(core, name, CoreKind::kVector) || type == TransposeType::TRANSPOSE_TYPE_NONE) return;
  const std::int64_t size = dst.element_size();
  const bool square = type == TransposeType::TRANSPOSE_ND2ND_B16;
  if (type < TransposeType::TRANSPOSE_ND2ND_B16 || (square && size != 2)) {
    device::fail_constraint("Transpose has only ND2ND_B16, for 2-byte elements, NCHW2NHWC and NHWC2NCHW");
  }
  const std::int64_t images = square ? 1 : given.count;
  const std::int64_t channels = square ? kBlocks : given.channels;
  const std::int64_t pixels = square ? kBlocks : std::int64_t{given.height} * given.width;
  if (images * channels * pixels == 0) return;
  if (pixels * size % kBlockBytes != 0) {
    device::report_constraint(
        fmt::format("Transpose needs planes of whole 32-byte blocks, not {} bytes", pixels * size));
  }
  const bool to_planes = type == TransposeType::TRANSPOSE_NHWC2NCHW;
  const std::int64_t rows = to_planes ? channels : pixels;
  const std::int64_t cols = to_planes ? pixels : channels;
  Operand operands[3] = {row_of(core, name, dst, Use::kWrite, images * rows * cols),
                         row_of(core, name, src, Use::kRead, images * rows * cols)};
  const engine::Axis batch = {images, rows * cols * size};
  operands[0].view = {operands[0].view.base, dst.type(), {batch, {rows, cols * size}, {cols, size}}};
  operands[1].view = {operands[1].view.base, dst.type(), {batch, {rows, size}, {cols, rows * size}}};
  if (!square) {
    const std::int64_t squares = to_planes ? 2 * channels + 1 : channels + 2;
    operands[2] = row_of(core, name, tmp, Use::kScratch, squares * (size == 1 ? 32 : 16) * kBlockBytes);
  }
  core.issue(vector_traits(core, name, dst, Dataflow::kMove, square ? Overlap::kExact : Overlap::kNone),
             std::span<const Operand>(operands, square ? 2 : 3), &copy_sides);
}

}  // namespace

void transpose(LocalRef dst, LocalRef src, LocalRef tmp, AscendC::TransposeParamsExt params) {
  const Images images = {params.nSize, params.cSize, params.hSize, params.wSize};
  Core::current().issue_cached<issue_transpose>(dst, src, tmp, images, params.transposeType);
}

// Column j of the 16 source blocks becomes one destination block, or two of 32-bit elements, or half of one of bytes.
void transpose_blocks(int element_size, bool auto_sync, const std::uint64_t* to, const std::uint64_t* from,
                      AscendC::TransDataTo5HDParams params) {
  Core& core = Core::current();
  const char* name = "TransDataTo5HD";
  const std::int64_t times = params.repeatTimes;
  if (!runs_on(core, name, CoreKind::kVector) || times == 0) return;
  const std::int64_t size = element_size;
  const DType type = numeric::bits_of_size(element_size);
  const std::int64_t used = size == 1 ? kBlockBytes / 2 : kBlockBytes;
  const std::int64_t columns = used / size;
  const BlockList dst(to, params.dstRepStride, times, size == 1 && params.dstHighHalf ? used : 0);
  const BlockList src(from, params.srcRepStride, times, size == 1 && params.srcHighHalf ? used : 0);
  device::Traits traits = {name, Pipe::kVector, Dataflow::kMove, Overlap::kAny,
                           auto_sync_of(core, Pipe::kVector, auto_sync)};

  const std::int64_t group = kBlocks / columns;
  const bool apart = dst.step(group) != 0 && dst.step(1) != 0 && (times == 1 || dst.repeat_step != 0);
  if (apart && dst.is_regular(group) && src.is_regular(1)) {
    const auto side = [&](const BlockList& list, Use use, engine::Axis column, engine::Axis block) -> Operand {
      const View view(core.address(Space::kUnified, list.addresses[0]), type,
                      {{times, list.repeat_step}, column, block});
      return {view, Space::kUnified, use, false, static_cast<std::uint16_t>(used)};
    };
    const engine::Axis along =
        group == 1 ? engine::Axis(kBlocks, size) : engine::Axis(kBlocks, size, columns, dst.step(1));
    return core.issue(traits,
                      {side(dst, Use::kWrite, {columns, dst.step(group)}, along),
                       side(src, Use::kRead, {columns, size}, {kBlocks, src.step(1)})},
                      &copy_sides);
  }
  traits.dataflow = Dataflow::kGather;
  core.issue(traits, {dst.bounds(core, Use::kWrite, times, used), src.bounds(core, Use::kRead, times, used)},
             [=, buffer = core.address(Space::kUnified, 0)](const Operand* /*bounds*/) {
               std::byte before[kBlocks * kBlockBytes];
               std::byte after[kBlocks * kBlockBytes];
               for (std::int64_t repeat = 0; repeat < times; ++repeat) {
                 for (std::int64_t block = 0; block < kBlocks; ++block) {
                   std::memcpy(before + block * used, buffer + src.addresses[block] + repeat * src.repeat_step, used);
                 }
                 engine::copy({after, type, {{columns, kBlocks * size}, {kBlocks, size}}},
                              {before, type, {{columns, size}, {kBlocks, used}}});
                 for (std::int64_t block = 0; block < kBlocks; ++block) {
                   std::memcpy(buffer + dst.addresses[block] + repeat * dst.repeat_step, after + block * used, used);
                 }
               }
             });
}

}  // namespace tilehost::ascendc
