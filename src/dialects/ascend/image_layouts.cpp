#include "tilehost/dialects/ascend/image_layouts.hpp"

#include "tilehost/numeric/integers.hpp"

namespace tilehost::ascend {

engine::View blocked_filters(void* first, engine::DType type, const ImageShape& shape, std::int64_t block,
                             std::int64_t filters, bool depth_first) {
  const std::int64_t size = numeric::size_of(type);
  const std::int64_t tap = filters * block * size;
  const std::int64_t plane = shape[kHeight] * shape[kWidth] * tap;
  const std::int64_t blocks = numeric::divide_up(shape[kChannel], block);
  return {first,
          type,
          {{shape[kGroup], shape[kDepth] * blocks * plane},
           {shape[kBatch], block * size},
           {shape[kChannel], size, block, depth_first ? plane : shape[kDepth] * plane},
           {shape[kDepth], depth_first ? blocks * plane : plane},
           {shape[kHeight], shape[kWidth] * tap},
           {shape[kWidth], tap}}};
}

}  // namespace tilehost::ascend
