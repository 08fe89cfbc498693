#include "tilehost/dialects/ascendc/cube/mmad.hpp"

#include <array>
#include <cstring>

#include "tilehost/dialects/ascend/mad.hpp"
#include "tilehost/dialects/ascendc/cube/unit_flags.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::ascendc {
namespace {

using ascend::Mad;

constexpr std::int64_t kWeightsPerIndexByte = 4;
// A product with fewer fractals of sums may read them before the last product has written them.
constexpr std::int64_t kSelfOrderingFractals = 10;

struct Hf32 {
  bool enabled = false;
  ascend::MadRounding rounding = ascend::MadRounding::kNearestEven;

  void apply() const { ascend::set_mad_rounding(enabled ? rounding : ascend::MadRounding::kOff); }
};

// Two bits for each byte of L0B. They are written and read with those bytes, so they share their ordering.
struct SparseIndices {
  std::array<std::uint8_t, AscendC::TOTAL_L0B_SIZE / kWeightsPerIndexByte> bytes;
};

std::uint8_t* indices_of(Core& core, LocalRef weights) {
  return core.registers<SparseIndices>().bytes.data() +
         weights.address() % AscendC::TOTAL_L0B_SIZE / kWeightsPerIndexByte;
}

// Whether there is a product to issue.
bool admit(Core& core, const char* call, LocalRef c, LocalRef a, LocalRef b, const AscendC::MmadParams& params) {
  if (!runs_on(core, call, CoreKind::kCube) || params.m == 0 || params.n == 0 || params.k == 0) return false;
  require_space(call, "its result", c, Space::kL0C);
  require_space(call, "its left matrix", a, Space::kL0A);
  require_space(call, "its right matrix", b, Space::kL0B);
  check_alignment(call, "its result", c, kSumFractalBytes);
  check_alignment(call, "its left matrix", a, kFractalBytes);
  check_alignment(call, "its right matrix", b, kFractalBytes);
  const std::int64_t pitch = round_up(params.m, kFractalRows) * kSumRowBytes;
  if (checking()) {
    const Axis cols(params.n, 4, kFractalRows, pitch);
    check_extent(call, c, operand_of(core, call, c, Use::kWrite, {{params.m, kSumRowBytes}, cols}));
  }
  if (params.unitFlag != 0) {
    pass_unit_flags(core, call, Use::kWrite, params.unitFlag, {c.address(), params.m, params.n, pitch});
  }
  return true;
}

Mad::Start start_of(LocalRef c, LocalRef bias, const AscendC::MmadParams& params) {
  if (params.cmatrixInitVal && !params.isBias) {
    if (bias) warn("Mmad ignores its bias, because cmatrixInitVal is true", "set cmatrixInitVal to false");
    return Mad::kZero;
  }
  if (!bias) return params.cmatrixSource ? Mad::kBias : Mad::kSums;
  if (bias.space() != Space::kL0C) {
    require_space("Mmad", "its bias", bias, Space::kBias);
    check_alignment("Mmad", "its bias", bias, kSumRowBytes);
    return Mad::kBias;
  }
  if (bias.address() != c.address())
    warn("Mmad adds to the sums at its result's address, not to those of its CO1 bias");
  return Mad::kSums;
}

Mad product_of(const char* call, LocalRef c, LocalRef a, LocalRef b, LocalRef bias, const AscendC::MmadParams& params) {
  const Mad::Start start = start_of(c, bias, params);
  return {.name = call,
          .a_type = a.type(),
          .b_type = b.type(),
          .c = c.address(),
          .a = a.address(),
          .b = b.address(),
          .m = params.m,
          .k = params.k,
          .n = params.n,
          .start = start,
          .bias = bias.address(),
          .k_aligned = params.kDirectionAlign,
          .unit_flag = params.unitFlag != 0,
          .overtakes =
              start == Mad::kSums && (params.m / kFractalRows) * (params.n / kFractalRows) < kSelfOrderingFractals};
}

}  // namespace

void multiply_matrices(LocalRef c, LocalRef a, LocalRef b, LocalRef bias, AscendC::MmadParams params) {
  if (!admit(Core::current(), "Mmad", c, a, b, params)) return;
  Mad mad = product_of("Mmad", c, a, b, bias, params);
  mad.gemv = params.m == 1;
  ascend::issue_mad(mad);
}

void multiply_sparse(LocalRef c, LocalRef a, LocalRef b, AscendC::MmadParams params) {
  constexpr const char* kCall = "MmadWithSparse";
  Core& core = Core::current();
  if (!admit(core, kCall, c, a, b, params)) return;
  Mad mad = product_of(kCall, c, a, b, {}, params);
  mad.sparse_places = indices_of(core, b);
  ascend::issue_mad(mad);
}

void load_sparse(LocalRef to, LocalRef from, LocalRef indices, AscendC::LoadData2DParams params) {
  constexpr const char* kCall = "LoadDataWithSparse";
  Core& core = Core::current();
  if (!runs_on(core, kCall, CoreKind::kCube) || params.repeatTimes == 0) return;
  require_space(kCall, "its destination", to, Space::kL0B);
  require_space(kCall, "its source", from, Space::kL1);
  require_space(kCall, "its indices", indices, Space::kL1);
  const std::int64_t bytes = params.repeatTimes * kFractalBytes;
  const std::uint32_t skipped = params.startIndex * kFractalBytes;
  const Operand operands[] = {loaded_operand(core, kCall, to, {{bytes, 1}}),
                              operand_of(core, kCall, from.from(skipped), Use::kRead, {{bytes, 1}}),
                              operand_of(core, kCall, indices.from(skipped / kWeightsPerIndexByte), Use::kRead,
                                         {{bytes / kWeightsPerIndexByte, 1}})};
  core.issue({kCall, Pipe::kMte1, Dataflow::kLanewise}, operands, [held = indices_of(core, to)](const Operand* all) {
    engine::copy(all[0].view, all[1].view);
    std::memcpy(held, all[2].view.base, all[2].view.count());
  });
}

}  // namespace tilehost::ascendc

namespace AscendC {

void SetHF32Mode(HF32Mode mode) {
  auto& hf32 = detail::Core::current().registers<detail::Hf32>();
  hf32.enabled = mode == HF32Mode::ENABLE;
  hf32.apply();
}

void SetHF32TransMode(HF32TransMode mode) {
  using tilehost::ascend::MadRounding;
  auto& hf32 = detail::Core::current().registers<detail::Hf32>();
  hf32.rounding = mode == HF32TransMode::NEAREST_EVEN ? MadRounding::kNearestEven : MadRounding::kHalfAway;
  hf32.apply();
}

}  // namespace AscendC
