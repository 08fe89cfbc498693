// Flash attention in f16. The cube core makes both products, and the two vector cores keep the running softmax.
#include "../../workloads/pto_common.hpp"
#include "../../workloads/harness.hpp"
#include "floors.hpp"

#include <cmath>

using namespace pto;

constexpr int kHeads = 4, kLength = 1024, kTile = 128, kHalf = kTile / 2;  // A head is one tile wide.
constexpr int kElements = kHeads * kLength * kTile, kSlot = kTile * kTile;
constexpr float kScale = 0.125f;
constexpr TileSplitAxis kSplit = TileSplitAxis::TILE_UP_DOWN;

struct Queues {
  TPipe<0, Direction::DIR_C2V, kSlot * sizeof(float), 2, 1> scores;
  TPipe<2, Direction::DIR_V2C, kSlot * sizeof(half), 2, 1> weights;
  TPipe<4, Direction::DIR_C2V, kSlot * sizeof(float), 2, 1> values;
};

template <typename Queue, typename T>
AICORE void Push(Queue& queue, T& tile) {
  TPUSH<Queue, T, kSplit>(queue, tile);
}

template <typename Queue, typename T>
AICORE void Pop(Queue& queue, T& tile) {
  TPOP<Queue, T, kSplit>(queue, tile);
}

#ifdef __DAV_CUBE__
template <typename A, typename B, typename Queue>
AICORE void MultiplyInto(Queue& queue, A& a, B& b) {
  TileLeft<half, kTile, kTile> left;
  TileRight<half, kTile, kTile> right;
  TileAcc<float, kTile, kTile> sums;
  TASSIGN(left, 0);
  TASSIGN(right, 0);
  TASSIGN(sums, 0);
  Handoff<PIPE_MTE2, PIPE_MTE1>();
  TMOV(left, a);
  TMOV(right, b);
  Handoff<PIPE_MTE1, PIPE_M>();
  TMATMUL(sums, left, right);
  Handoff<PIPE_M, PIPE_FIX>();
  Push(queue, sums);
  Handoff<PIPE_FIX, PIPE_MTE2>();
}

AICORE void Products(Queues& queues, __gm__ half* q, __gm__ half* k, __gm__ half* v) {
  MatTile<half, kTile, kTile> queries, weights, values;
  Tile<TileType::Mat, half, kTile, kTile, BLayout::RowMajor, kTile, kTile, SLayout::ColMajor> keys;
  TASSIGN(queries, 0x10000);
  TASSIGN(keys, 0x20000);
  TASSIGN(values, 0x30000);
  Window<half, kTile, kTile, kTile> q_in(q);
  TLOAD(queries, q_in);
  for (int at = 0; at < kLength * kTile; at += kSlot) {
    GlobalTensor<half, Shape<1, 1, 1, kTile, kTile>, Stride<1, 1, 1, 1, kTile>, Layout::DN> k_in(k + at);
    Window<half, kTile, kTile, kTile> v_in(v + at);
    TLOAD(keys, k_in);
    MultiplyInto(queues.scores, queries, keys);
    TLOAD(values, v_in);
    Pop(queues.weights, weights);
    MultiplyInto(queues.values, weights, values);
  }
}
#endif

#ifdef __DAV_VEC__
// A value for each row: a column to broadcast, and the same bytes as a row to compute on.
struct PerRow {
  Tile<TileType::Vec, float, kHalf, 1, BLayout::ColMajor> column;
  VecTile<float, 1, kHalf> row;
  AICORE explicit PerRow(int number) {
    TASSIGN(column, 0x24000 + number * 0x100);
    TASSIGN(row, 0x24000 + number * 0x100);
  }
};

AICORE void Softmax(Queues& queues, __gm__ float* o) {
  VecTile<float, kHalf, kTile> scores, values, result, scratch;
  VecTile<half, kHalf, kTile> weights;
  PerRow most(0), next_most(1), total(2), part(3), decay(4);
  TASSIGN(result, 0x10000);
  TASSIGN(scratch, 0x18000);
  TASSIGN(weights, 0x20000);
  TEXPANDS(most.row, -1e30f);
  TEXPANDS(total.row, 0.0f);
  TEXPANDS(result, 0.0f);
  const auto then = [] { pipe_barrier(PIPE_V); };
  for (int at = 0; at < kLength; at += kTile) {
    Pop(queues.scores, scores);
    Handoff<PIPE_MTE2, PIPE_V>();
    TMULS(scores, scores, kScale), then();
    TROWMAX(part.column, scores, scratch), then();
    TMAX(next_most.row, most.row, part.row), then();
    TSUB(decay.row, most.row, next_most.row);
    TROWEXPANDSUB(scores, scores, next_most.column), then();
    TMOV(most.row, next_most.row);
    TEXP(decay.row, decay.row);
    TEXP(scores, scores), then();
    TCVT(weights, scores, RoundMode::CAST_RINT);
    TROWSUM(part.column, scores, scratch);
    TMUL(total.row, total.row, decay.row), then();
    TADD(total.row, total.row, part.row);
    TROWEXPANDMUL(result, result, decay.column), then();
    Handoff<PIPE_V, PIPE_MTE3>();
    Push(queues.weights, weights);
    Handoff<PIPE_MTE3, PIPE_MTE2>();
    Pop(queues.values, values);
    Handoff<PIPE_MTE2, PIPE_V>();
    TADD(result, result, values), then();
    Handoff<PIPE_V, PIPE_MTE2>();
  }
  TROWEXPANDDIV(result, result, total.column);
  Handoff<PIPE_V, PIPE_MTE3>();
  Window<float, kHalf, kTile, kTile> out(o + get_subblockid() * kHalf * kTile);
  TSTORE(out, result);
  Handoff<PIPE_MTE3, PIPE_V>();
}
#endif

__global__ AICORE void Attention(__gm__ float* o, __gm__ half* q, __gm__ half* k, __gm__ half* v, __gm__ float* slots) {
  slots += get_block_idx() * 5 * kSlot;
  Queues queues = {{slots, 0, 0}, {slots + 2 * kSlot, 0, 0}, {slots + 3 * kSlot, 0x8000, 0}};
  for (int at = get_block_idx() * kSlot; at < kElements; at += kBlocks * kSlot) {
#ifdef __DAV_CUBE__
    const int head = at - at % (kLength * kTile);
    Products(queues, q + at, k + head, v + head);
#endif
#ifdef __DAV_VEC__
    Softmax(queues, o + at);
#endif
  }
}

int main() {
  harness::Runtime runtime;
  const auto steps = [](int seed) { return harness::Steps<half>(seed, -16, 16, 0.125f); };
  harness::Buffer<half> q(kElements, steps(1)), k(kElements, steps(2)), v(kElements, steps(3));
  harness::Buffer<float> o(kElements), slots(kBlocks * 5 * kSlot);
  const double seconds = harness::BestSeconds(runtime, [&] {
    Attention<<<kBlocks, nullptr, runtime.stream>>>(o.device, q.device, k.device, v.device, slots.device);
  });
  o.Download();
  size_t wrong = 0;
  for (int at = 0; at < kElements; at += 8191) {
    const int head = at - at % (kLength * kTile), column = at % kTile;
    double total = 0, sum = 0;
    for (int key = head; key < head + kLength * kTile; key += kTile) {
      double score = 0;
      for (int i = 0; i < kTile; ++i) score += float(q.host[at - column + i]) * float(k.host[key + i]);
      total += std::exp(score * kScale);
      sum += std::exp(score * kScale) * float(v.host[key + column]);
    }
    wrong += !(std::abs(o.host[at] - sum / total) < 1e-3);
  }
  const double pairs = 1.0 * kHeads * kLength * kLength;
  const double floor = floors::Products(2 * pairs * kTile, floors::DType::kF16) + floors::Exponentials(pairs);
  return floors::Report("attention", seconds, floor, wrong);
}
