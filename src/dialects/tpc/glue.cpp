// A launch from what a kernel's glue code answered.
#include <algorithm>
#include <bit>

#include "tilehost/dialects/tpc/launch.hpp"
#include "tilehost/engine/move.hpp"
#include "tpc_test_core_api.h"

namespace {

using tilehost::tpc::Sizes;
using tilehost::tpc::Tensor;
using tpc_lib_api::TensorAccessPattern;

Tensor tensor_of(const tpc_tests::TensorDesc2& descriptor) {
  Tensor tensor(reinterpret_cast<void*>(descriptor.baseAddrUnion.baseAddr), 1 << (descriptor.configuration & 3), {});
  tensor.pad = descriptor.paddingValue;
  tensor.sizes.rank = std::countr_one(descriptor.configuration >> 8 & 31);
  for (int dim = 0; dim < tensor.sizes.rank; ++dim) {
    tensor.sizes.dims[dim] = descriptor.dimDescriptors[dim].size;
    tensor.strides[dim] = descriptor.dimDescriptors[dim].stride;
  }
  return tensor;
}

void preset(const Tensor& tensor, const tpc_lib_api::ElementValue& value) {
  namespace engine = tilehost::engine;
  engine::View view(tensor.data, tilehost::numeric::bits_of_size(tensor.element_bytes), {});
  for (int dim = tensor.sizes.rank - 1; dim >= 0; --dim) {
    view.append({tensor.sizes.dims[dim], std::int64_t{tensor.strides[dim]} * tensor.element_bytes});
  }
  engine::copy(view, engine::View::broadcast(&value, view.type, view));
}

void apply(const TensorAccessPattern& pattern, Tensor& tensor) {
  for (int dim = 0; dim < tensor.sizes.rank; ++dim) {
    const tpc_lib_api::DimIndexSpaceMapping& mapping = pattern.mapping[dim];
    // Glue code leaves zeros where it says nothing.
    const bool declared = mapping.a != 0 || mapping.start_b != 0 || mapping.end_b != 0;
    if (pattern.allRequired || mapping.allRequired || !declared) continue;
    tensor.pattern[dim] = {static_cast<int>(mapping.indexSpaceDim), mapping.a, mapping.start_b, mapping.end_b};
  }
}

}  // namespace

unsigned tpc_tests::RunSimulation(const tpc_lib_api::HabanaKernelParams& params,
                                  const tpc_lib_api::HabanaKernelInstantiation& glue,
                                  std::vector<TensorDesc2>& descriptors, VPEStats& /*stats*/) {
  std::vector<Tensor> tensors;
  for (const TensorDesc2& descriptor : descriptors) {
    const std::size_t number = tensors.size();
    Tensor& tensor = tensors.emplace_back(tensor_of(descriptor));
    if (number < params.inputTensorNr) {
      apply(glue.inputTensorAccessPattern[number], tensor);
    } else if (number - params.inputTensorNr < params.outputTensorNr) {
      const TensorAccessPattern& pattern = glue.outputTensorAccessPattern[number - params.inputTensorNr];
      // Glue code sets this on inputs too, where it must do nothing.
      if (pattern.memsetBeforeExecution) preset(tensor, pattern.memsetValue);
      apply(pattern, tensor);
    }
  }
  Sizes index_space;
  index_space.rank = static_cast<int>(std::min(glue.indexSpaceRank, tpc_lib_api::MAX_INDEX_SPACE_DIM_SIZE));
  std::copy_n(glue.indexSpaceGeometry, index_space.rank, index_space.dims.begin());
  // Glue code often leaves the count unset, and the device takes the whole array.
  const std::vector<std::uint32_t> words(std::begin(glue.kernel.scalarParams), std::end(glue.kernel.scalarParams));
  tilehost::tpc::Kernel::from_object(glue.kernel.kernelElf, glue.kernel.elfSize).launch(index_space, tensors, words);
  return 0;
}
