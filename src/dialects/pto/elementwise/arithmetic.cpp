// Arithmetic and logic on whole tiles and scalars.
#include "tilehost/dialects/ascend/map_body.hpp"
#include "tilehost/dialects/pto/elementwise/calls.hpp"
#include "tilehost/dialects/pto/elementwise/issue.hpp"
#include "tilehost/engine/map.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::pto {
namespace {

// The operands are the destination, then `sources` over its shape.
template <typename Body, typename... Sources>
[[gnu::always_inline]] inline void issue_map(const VectorCall& call, Use use, const Body& body, TileRef dst,
                                             Sources... sources) {
  Core& core = Core::current();
  const Operand operands[] = {operand_of(core, dst, use), source_over(core, sources, dst)...};
  issue_lanewise(core, call, operands, body);
}

template <typename Body, typename... Sources>
void issue_map_through(const VectorCall& call, TileRef scratch, const Body& body, TileRef dst, Sources... sources) {
  Core& core = Core::current();
  const Operand operands[] = {operand_of(core, dst, Use::kWrite), source_over(core, sources, dst)...,
                              operand_of(core, scratch, Use::kScratch)};
  issue_lanewise(core, call, operands, body);
}

bool cancels(MapOp op, TileRef a, TileRef b) {
  return a.address() == b.address() && (op == MapOp::kSubtract || op == MapOp::kXor) && numeric::is_integer(a.type()) &&
         a.layout().cols == b.layout().cols;
}

void issue_unary(VectorCall call, TileRef dst, TileRef a) {
  issue_map(call, Use::kWrite, ascend::MapBody<1>(call.op), dst, a);
}

void issue_binary(VectorCall call, TileRef dst, TileRef a, TileRef b) {
  if (cancels(call.op, a, b)) [[unlikely]] {
    // Kernels clear tiles this way. As a fill, the result is initialized even if the source was not.
    return issue_map(
        call, Use::kWrite, [](const Operand* all) { engine::fill(all[0].view, 0); }, dst);
  }
  issue_map(call, Use::kWrite, ascend::MapBody<2>(call.op), dst, a, b);
}

void issue_with_scalar(VectorCall call, TileRef dst, TileRef a, device::Immediate scalar) {
  issue_map(call, Use::kWrite, ascend::scalar_map_body(call.op, scalar.bits), dst, a);
}

constexpr int kDst = 0;
constexpr int kScalar = ascend::kScalarInput;

// The first input is operand 1. The others are those with these numbers, or the scalar.
template <int kSecond, int kThird, typename... Sources>
void issue_ternary(VectorCall call, device::Immediate scalar, TileRef dst, Sources... sources) {
  const ascend::PlannedMap<1, kSecond, kThird> body(call.op);
  issue_map(call, kSecond == kDst || kThird == kDst ? Use::kUpdate : Use::kWrite, scalar.bind(body), dst, sources...);
}

}  // namespace

void map_tiles(VectorCall call, TileRef dst, TileRef a) { issue_cached<issue_unary>(call, dst, a); }

void map_tiles(VectorCall call, TileRef dst, TileRef a, TileRef b) { issue_cached<issue_binary>(call, dst, a, b); }

void map_tiles(VectorCall call, TileRef dst, TileRef a, TileRef b, TileRef c) {
  issue_cached<issue_ternary<2, 3, TileRef, TileRef, TileRef>>(call, device::Immediate{}, dst, a, b, c);
}

void map_tiles_through(VectorCall call, TileRef dst, TileRef a, TileRef b, TileRef scratch) {
  if (!scratch) return map_tiles(call, dst, a, b);
  issue_map_through(call, scratch, ascend::MapBody<2>(call.op), dst, a, b);
}

void map_tile_scalar(VectorCall call, TileRef dst, TileRef a, std::uint64_t scalar) {
  issue_cached<issue_with_scalar>(call, dst, a, device::Immediate{scalar});
}

void map_tile_scalar_through(VectorCall call, TileRef dst, TileRef a, std::uint64_t scalar, TileRef scratch) {
  if (!scratch) return map_tile_scalar(call, dst, a, scalar);
  issue_map_through(call, scratch, ascend::scalar_map_body(call.op, scalar), dst, a);
}

void divide_by_scalar(TileRef dst, TileRef a, std::uint64_t scalar) {
  const bool in_place = dst.address() == a.address();
  if (is_a5(Core::current())) return map_tile_scalar({"TDIVS", MapOp::kDivide}, dst, a, scalar);
  if (numeric::is_integer(dst.type())) {
    const VectorCall call = {"TDIVS", MapOp::kDivide, InnerSync::kScalarPipe};
    map_tile_scalar(call, dst, a, scalar);
    // A2/A3 turns the source into floats where it lies.
    const auto nothing = [](const Operand* /*all*/) {};
    if (!in_place) issue_map(call, Use::kScratch, nothing, a.with_shape(dst.rows(), dst.cols()));
    return;
  }
  if (!in_place) return map_tile_scalar({"TDIVS", MapOp::kDivide, InnerSync::kBarrierInside}, dst, a, scalar);
  // With no room to spread the divisor, A2/A3 multiplies by its reciprocal.
  const engine::View factor = engine::View::dense(&scalar, dst.type(), 1);
  engine::map(MapOp::kReciprocal, factor, factor);
  map_tile_scalar({"TDIVS", MapOp::kMultiply}, dst, a, scalar);
}

void divide_scalar(const char* name, TileRef dst, std::uint64_t scalar, TileRef b) {
  // A2/A3 first fills the destination with the scalar.
  const InnerSync sync = numeric::is_integer(dst.type()) ? InnerSync::kScalarPipe : InnerSync::kBarrierInside;
  const auto body = [scalar](const Operand* all) {
    engine::map(MapOp::kDivide, all[0].view, scalar_view(&scalar, all[0].view), all[1].view);
  };
  issue_map({name, MapOp::kDivide, sync, is_a5(Core::current())}, Use::kWrite, body, dst, b);
}

void map_tile_scalar_tile(VectorCall call, TileRef dst, TileRef a, std::uint64_t scalar, TileRef c) {
  issue_cached<issue_ternary<kScalar, 2, TileRef, TileRef>>(call, device::Immediate{scalar}, dst, a, c);
}

void map_scaling_dst(VectorCall call, TileRef dst, TileRef a, TileRef c) {
  issue_cached<issue_ternary<kDst, 2, TileRef, TileRef>>(call, device::Immediate{}, dst, a, c);
}

void map_onto_dst(VectorCall call, TileRef dst, TileRef a, TileRef b) {
  issue_cached<issue_ternary<2, kDst, TileRef, TileRef>>(call, device::Immediate{}, dst, a, b);
}

void map_scalar_onto_dst(VectorCall call, TileRef dst, TileRef a, std::uint64_t scalar) {
  issue_cached<issue_ternary<kScalar, kDst, TileRef>>(call, device::Immediate{scalar}, dst, a);
}

}  // namespace tilehost::pto
