#include "tilehost/engine/matmul/operand.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "tilehost/numeric/formats.hpp"

namespace tilehost::engine::gemm {

Operand::Operand(Side side, const View& view, const View* scales, Format format, InputRounding rounding, bool flip)
    : packer_(packer(view.type, format, rounding.fraction_bits < InputRounding().fraction_bits)),
      side_(side),
      base_(view.base),
      lines_(view.axes[side]),
      k_(view.axes[1 - side]),
      size_(view.element_size()),
      pair_shift_(numeric::is_packed_pair(view.type) ? 1 : 0),
      flip_(flip ? kTopBits : 0),
      scales_(scales),
      rounding_(rounding) {}

void Operand::pack(Step* to, int strip_steps, std::int64_t line, int strips, std::int64_t first, int values,
                   bool fetches_ahead) const {
  if (!only_transposes(line, strips * kStripLines, first, values)) {
    for (int strip = 0; strip < strips; ++strip) {
      pack_strip(to + strip * strip_steps, line + strip * kStripLines, first, values);
    }
    return;
  }
  const std::byte* from = base_ + offset_of(lines_, line) + offset_of(k_, first);
  const std::int64_t strip_stride = lines_.tile == kStripLines ? lines_.tile_stride : kStripLines * lines_.stride;
  const std::int64_t chunk_stride = k_.tile * size_ == kChunkBytes ? k_.tile_stride : kChunkBytes;
  const int chunks = values * size_ / kChunkBytes;
  for (int strip = 0; strip < strips; ++strip, to += strip_steps, from += strip_stride) {
    if (!fetches_ahead || k_.tile != 0) {
      packer_.transpose(to, from, lines_.stride, chunk_stride, chunks, flip_);
      continue;
    }
    constexpr int kLineChunks = kLineBytes / kChunkBytes;
    for (int chunk = 0; chunk < chunks; chunk += kLineChunks) {
      const std::byte* const corner = from + chunk * kChunkBytes;
      Lookahead{corner + strip_stride, kStripLines, kLineBytes, lines_.stride}.take_rest();
      packer_.transpose(to + chunk * kChunkSteps * packer_.growth, corner, lines_.stride, kChunkBytes,
                        std::min(kLineChunks, chunks - chunk), flip_);
    }
  }
}

// Whether these are whole, evenly spaced strips that run along k in whole chunks, and need no expanding.
bool Operand::only_transposes(std::int64_t line, int lines, std::int64_t first, int values) const {
  const bool whole = values * size_ % kChunkBytes == 0 && line + lines <= lines_.extent;
  return whole && packer_.expand == nullptr && k_.stride == size_ &&
         (k_.tile * size_ == kChunkBytes || is_regular(k_, first, values)) &&
         (lines_.tile == kStripLines || is_regular(lines_, line, lines));
}

void Operand::pack_strip(Step* to, std::int64_t line, std::int64_t first, int values) const {
  const int count = values >> pair_shift_;
  if (packer_.expand == nullptr) return gather(to, line, first, count, flip_);
  Step raw[kMaxSteps];
  Step scales[2 * kMaxSteps / kScaleBlock];
  gather(raw, line, first >> pair_shift_, count, 0);
  if (scales_ != nullptr) gather_scales(scales, line, first, values);
  packer_.expand(to, raw, (count * size_ + 3) / 4, {scales_ != nullptr ? scales : nullptr, rounding_, flip_});
}

void Operand::pack_across(Step* to, int strip_steps, std::int64_t line, int lines, std::int64_t first, int values,
                          bool is_cached) const {
  const int whole = lines / kStripLines;
  const int raw_steps = values * size_ / 4;
  const int done = raw_steps * 4 / size_;
  if (whole > 0) {
    // Short rows defeat the processor's own prefetcher.
    constexpr int kBytesAhead = 8192;
    const int rows_ahead = is_cached ? 0 : std::max(kBytesAhead / (whole * kStripLines * size_), 4 / size_);
    packer_.interleave_strips(to, strip_steps, whole, base_ + line * size_ + first * k_.stride, k_.stride, raw_steps,
                              flip_, rows_ahead * k_.stride);
  }
  // Packing an edge runs past the strip's end, so the last steps of each go by way of a spare strip.
  for (int strip = 0; strip < whole && done < values; ++strip) {
    Step spare[2 * kChunkSteps];
    gather_ragged(spare, line + strip * kStripLines, first + done, values - done, flip_);
    const int filled = raw_steps * packer_.growth;
    std::copy_n(spare, strip_steps - filled, to + strip * strip_steps + filled);
  }
  if (whole * kStripLines < lines) pack_strip(to + whole * strip_steps, line + whole * kStripLines, first, values);
}

Lookahead Operand::lookahead(std::int64_t line, int lines, std::int64_t first, int values) const {
  if (lines_.tile != 0 || k_.tile != 0 || pair_shift_ != 0) return {};
  const std::byte* corner = base_ + line * lines_.stride + first * k_.stride;
  if (k_.stride == size_) return {corner, lines, values * size_, lines_.stride};
  return lines_.stride == size_ ? Lookahead{corner, values, lines * size_, k_.stride} : Lookahead{};
}

// The raw bytes of `count` elements of each line, padded with zeros to a whole step.
void Operand::gather(Step* to, std::int64_t line, std::int64_t first, int count, std::uint32_t flip) const {
  const int size_shift = std::countr_zero(static_cast<unsigned>(size_));
  const int per_chunk = kChunkBytes >> size_shift;
  int done = 0;
  if (line + kStripLines <= lines_.extent && is_regular(lines_, line, kStripLines)) {
    const std::byte* from = base_ + offset_of(lines_, line) + offset_of(k_, first);
    const bool fractal = k_.tile == per_chunk;
    const int chunks = (count << size_shift) / kChunkBytes;
    if (k_.stride == size_ && (fractal || is_regular(k_, first, count))) {
      packer_.transpose(to, from, lines_.stride, fractal ? k_.tile_stride : kChunkBytes, chunks, flip);
      done = chunks * per_chunk;
    } else if (lines_.stride == size_ && is_regular(k_, first, count)) {
      packer_.interleave(to, from, k_.stride, chunks * kChunkSteps, flip);
      done = chunks * per_chunk;
    }
  }
  if (done < count) gather_ragged(to + done * size_ / 4 * packer_.growth, line, first + done, count - done, flip);
}

// Edges and unusual layouts go through one zero-padded fractal at a time.
void Operand::gather_ragged(Step* to, std::int64_t line, std::int64_t first, int count, std::uint32_t flip) const {
  const int lines = static_cast<int>(std::min<std::int64_t>(kStripLines, lines_.extent - line));
  const std::byte* starts[kStripLines];
  for (int at = 0; at < lines; ++at) starts[at] = base_ + offset_of(lines_, line + at);

  alignas(64) std::byte fractal[kStripLines][kChunkBytes] = {};
  const int per_chunk = kChunkBytes / size_;
  for (int done = 0; done < count; done += per_chunk, to += kChunkSteps * packer_.growth) {
    const int elements = std::min(per_chunk, count - done);
    if (elements < per_chunk && done > 0) std::memset(fractal, 0, sizeof fractal);
    const int run = k_.stride == size_ && is_regular(k_, first + done, elements) ? elements : 1;
    for (int element = 0; element < elements; element += run) {
      const std::int64_t offset = offset_of(k_, first + done + element);
      const auto copy = [&](auto bytes) {
        for (int at = 0; at < lines; ++at) std::memcpy(&fractal[at][element * size_], starts[at] + offset, bytes);
      };
      if (run == per_chunk) {
        copy(std::integral_constant<std::size_t, kChunkBytes>());
      } else {
        copy(run * size_);
      }
    }
    packer_.transpose(to, fractal[0], kChunkBytes, 0, 1, flip);
  }
}

void Operand::gather_scales(Step* to, std::int64_t line, std::int64_t first, int values) const {
  const int lines = static_cast<int>(std::min<std::int64_t>(kStripLines, lines_.extent - line));
  std::int64_t starts[kStripLines] = {};
  for (int at = 0; at < lines; ++at) starts[at] = offset_of(scales_->axes[side_], line + at);
  for (int block = 0; block * kScaleBlock < values; ++block) {
    const std::byte* codes = scales_->base + offset_of(scales_->axes[1 - side_], first / kScaleBlock + block);
    for (int at = 0; at < kStripLines; ++at)
      to[block].words[at] = numeric::bits_of(numeric::e8m0::decode(std::to_integer<std::uint32_t>(codes[starts[at]])));
  }
}

}  // namespace tilehost::engine::gemm
