#include <cstring>

#include "tilehost/engine/convert/stages.hpp"
#include "tilehost/numeric/formats.hpp"

namespace tilehost::engine::conversion {
namespace {

template <typename T>
T read(const Plane& plane, std::int64_t row, std::int64_t at) {
  T value;
  std::memcpy(&value, plane.row(row) + at * plane.stride, sizeof value);
  return value;
}

numeric::Exact read_source(const Pass& pass, std::int64_t row, std::int64_t at) {
  if (pass.from_type == DType::kF32) return numeric::exact(read<float>(pass.from, row, at));
  if (pass.from_type == DType::kU64) return numeric::exact(read<std::uint64_t>(pass.from, row, at));
  const auto value = read<std::int64_t>(pass.from, row, at);
  return numeric::exact(pass.relu && value < 0 ? 0 : value);
}

}  // namespace

void scalar_stage(const Pass& pass) {
  for (std::int64_t row = 0; row < pass.rows; ++row) {
    for (std::int64_t at = 0; at < pass.length; ++at) {
      const numeric::RoundingRule rule = {pass.rounding, pass.overflow,
                                          read<std::uint32_t>(pass.parameters[kRandom], row, at)};
      const numeric::Exact value = read_source(pass, row, at);
      const std::uint64_t bits = pass.to_type == DType::kU64 ? numeric::round_to_integer<std::uint64_t>(value, rule)
                                                             : numeric::encode(pass.to_type, value, rule);
      std::memcpy(pass.to.row(row) + at * pass.to.stride, &bits, size_of(pass.to_type));
    }
  }
}

}  // namespace tilehost::engine::conversion
