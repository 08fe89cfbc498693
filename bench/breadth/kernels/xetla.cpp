// XeTLA kernels: a product on small work-group tiles, work on single tiles, a loop over short vectors, and a gather.
#include "floors.hpp"

#include <cmath>
#include <string>
#include <xetla.hpp>

using namespace gpu::xetla;

constexpr gpu_arch kArch = gpu_arch::Xe;

template <typename T>
using Matrix = mem_desc_t<T, mem_layout::row_major, mem_space::global>;

template <typename T>
T* Shared(size_t count, unsigned seed) {
  T* values = sycl::malloc_shared<T>(count, sycl::queue());
  std::ranges::copy(harness::Values<T>(count, seed), values);
  return values;
}

template <typename Kernel>
double Seconds(const sycl::nd_range<3>& range, Kernel kernel) {
  return harness::BestSeconds([&] { sycl::queue().parallel_for(range, kernel); });
}

int GeluLayer() {
  constexpr int kM = 1000, kK = 768, kN = 1504;
  using Shape = group::tile_shape_t<64, 64, 32, 16>;
  using Policy =
      group::compute_policy_default_xmx<group::compute_attr_t<bf16, bf16, float>, group::perf_tuning_knob_t<32>, kArch>;
  using Gelu = group::epilogue_policy_tile_op<subgroup::gelu_fwd_op_t, kArch>;
  using Layer = kernel::gemm_universal_t<kernel::dispatch_policy_default<kernel::group_swizzle_default<kArch>>,
                                         group::gemm_t<Policy, Shape, Matrix<bf16>, Matrix<bf16>>,
                                         group::epilogue_t<Gelu, Shape, Matrix<bf16>>>;
  bf16 *a = Shared<bf16>(kM * kK, 1), *b = Shared<bf16>(kK * kN, 2), *c = Shared<bf16>(kM * kN, 3);
  const Layer::arguments_t arguments(kM, kK, kN, a, kK, b, kN, c, kN);
  const double seconds =
      Seconds(Layer::get_nd_range(arguments), [=](sycl::nd_item<3> item) KERNEL_MAIN { Layer()(item, arguments); });
  size_t wrong = 0;
  for (int at = 0; at < kM * kN; at += 211) {
    float sum = 0;
    for (int k = 0; k < kK; ++k) sum += float(a[at / kN * kK + k]) * float(b[k * kN + at % kN]);
    wrong += !(std::abs(float(c[at]) - sum * std::erfc(-sum / std::sqrt(2.0)) / 2) <= 0.005 * std::abs(sum));
  }
  const double floor = floors::Products(1.0 * kM * kK * kN, floors::DType::kBF16) + floors::Exponentials(kM * kN);
  return floors::Report("gelu_layer", seconds, floor, wrong);
}

int TileSoftmax() {
  static constexpr int kRows = 32768, kCols = 512;
  using Shape = group::tile_shape_t<kCols, 32, 64, 16>;
  using Tile = subgroup::tile_t<float, subgroup::tile_desc_t<64, 16, 16, 16>>;
  using Payload = subgroup::mem_payload_t<Matrix<float>, Tile::tile_desc, msg_type::block_2d, kArch>;
  using Softmax = group::softmax_t<group::softmax_policy_fwd<float>, Shape>;
  float *x = Shared<float>(kRows * kCols, 1), *y = Shared<float>(kRows * kCols, 2);
  const double seconds = Seconds({{1, kRows / 16, 8}, {1, 2, 8}}, [=](sycl::nd_item<3> item) KERNEL_MAIN {
    xetla_nbarrier_init<Softmax::get_barrier_count::count>();
    xetla_local_init<Softmax::get_slm_size::size>();
    const mem_coord_t<> corner(item.get_global_id(2) * 64, item.get_global_id(1) * 16);
    Payload in(Matrix<float>(x, {kCols, kRows, kCols}, corner)), out(Matrix<float>(y, {kCols, kRows, kCols}, corner));
    Tile tile;
    subgroup::tile_load(tile, in);
    Softmax()(item.get_local_linear_id(), tile, {0, 0}, 1.0f);
    subgroup::tile_store(tile, out);
  });
  size_t wrong = 0;
  for (int at = 0; at < kRows * kCols; at += 8191) {
    double sum = 0;
    for (int i = 0; i < kCols; ++i) sum += std::exp(x[at - at % kCols + i] - x[at]);
    wrong += !(std::abs(y[at] * sum - 1) < 1e-5);
  }
  return floors::Report("tile_softmax", seconds, floors::Bytes(2 * sizeof(float) * kRows * kCols), wrong);
}

int ShortVectors() {
  static constexpr int kCount = 3 << 22, kLanes = 64;
  float *x = Shared<float>(kCount, 1), *z = Shared<float>(kCount, 2), *y = Shared<float>(kCount, 3);
  const double seconds = Seconds({{1, 1, kCount / kLanes}, {1, 1, 32}}, [=](sycl::nd_item<3> item) KERNEL_MAIN {
    const uint64_t at = item.get_global_id(2) * kLanes * sizeof(float);
    xetla_store_global<float, kLanes>(
        y, at, xetla_load_global<float, kLanes>(x, at) * 2.0f + xetla_load_global<float, kLanes>(z, at));
  });
  size_t wrong = 0;
  for (int at = 0; at < kCount; ++at) wrong += y[at] != 2 * x[at] + z[at];
  return floors::Report("short_vectors", seconds, floors::Bytes(3 * sizeof(float) * kCount), wrong);
}

int TableLookup() {
  static constexpr int kCount = 1 << 23, kEntries = 50000, kLanes = 32;
  float *table = Shared<float>(kEntries, 1), *y = Shared<float>(kCount, 2);
  uint32_t* indices = sycl::malloc_shared<uint32_t>(kCount, sycl::queue());
  std::generate_n(indices, kCount, harness::Steps<uint32_t>(3, 0, kEntries - 1));
  const double seconds = Seconds({{1, 1, kCount / kLanes}, {1, 1, 32}}, [=](sycl::nd_item<3> item) KERNEL_MAIN {
    const uint64_t at = item.get_global_id(2) * kLanes * sizeof(float);
    const xetla_vector<uint32_t, kLanes> offsets = xetla_load_global<uint32_t, kLanes>(indices, at) * 4U;
    xetla_store_global<float, kLanes>(y, at, xetla_load_global<float, 1>(table, offsets));
  });
  std::vector<float> expected(kCount);
  constexpr int kParts = 8, kEach = kCount / kParts;
  const double floor = floors::Native(kParts, [&](int part) {
    for (int at = part * kEach; at < (part + 1) * kEach; ++at) expected[at] = table[indices[at]];
  });
  return floors::Report("table_lookup", seconds, floor, !std::equal(expected.begin(), expected.end(), y));
}

int Bf16Tiles() {
  static constexpr int kRows = 8192, kCols = 4096, kSide = 32;
  bf16 *x = Shared<bf16>(kRows * kCols, 1), *y = Shared<bf16>(kRows * kCols, 2);
  const sycl::nd_range<3> range({1, kRows / kSide, kCols / kSide}, {1, 2, 8});
  const double seconds = Seconds(range, [=](sycl::nd_item<3> item) KERNEL_MAIN {
    using Desc = subgroup::tile_desc_t<kSide, kSide, 16, 16>;
    using Payload = subgroup::mem_payload_t<Matrix<bf16>, Desc, msg_type::block_2d, kArch>;
    const mem_coord_t<> at(item.get_global_id(2) * kSide, item.get_global_id(1) * kSide);
    subgroup::tile_t<bf16, Desc> narrow;
    subgroup::tile_t<float, Desc> wide;
    subgroup::tile_load(narrow, Payload(Matrix<bf16>(x, {kCols, kRows, kCols}, at)));
    subgroup::elemwise_cvt(wide, narrow);
    wide.reg *= 3.0f;
    subgroup::elemwise_cvt(narrow, wide);
    subgroup::tile_store(narrow, Payload(Matrix<bf16>(y, {kCols, kRows, kCols}, at)));
  });
  size_t wrong = 0;
  for (int at = 0; at < kRows * kCols; at += 211) wrong += y[at] != bf16(3.0f * x[at]);
  return floors::Report("bf16_tiles", seconds, floors::Bytes(2 * sizeof(bf16) * kRows * kCols), wrong);
}

int main(int argc, char** argv) {
  const std::string name = argc > 1 ? argv[1] : "";
  if (name == "gelu_layer") return GeluLayer();
  if (name == "tile_softmax") return TileSoftmax();
  if (name == "short_vectors") return ShortVectors();
  if (name == "table_lookup") return TableLookup();
  if (name == "bf16_tiles") return Bf16Tiles();
  std::fputs("name one of gelu_layer, tile_softmax, short_vectors, table_lookup and bf16_tiles\n", stderr);
  return 2;
}
