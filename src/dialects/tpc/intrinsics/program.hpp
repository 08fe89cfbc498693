// The index space, coordinates, random numbers and printing.
#pragma once

#include "tilehost/dialects/tpc/intrinsics/call.hpp"

namespace tilehost::tpc {

template <typename R>
struct ReadLfsr {
  TILEHOST_LANES static R apply(Usual<R> tail) {
    R words __attribute__((uninitialized));
    read_lfsr(&words, sizeof(R) == kVectorBytes, (tail.switches & SW_READ_ONLY) == 0);
    return words;
  }
};

template <typename V, typename Predicate>
struct WriteLfsr {
  TILEHOST_LANES void operator()(const V& words, const Predicate& predicate = 1, bool polarity = false) const {
    const V state = predicated(predicate, polarity, ReadLfsr<V>::apply({SW_READ_ONLY, words}), [&] { return words; });
    write_lfsr(&state, sizeof(V) == kVectorBytes);
  }
};

struct GetCoordinate {
  static int apply(Usual<int> /*tail*/, const Int5& at, std::int8_t dim) { return at[dim]; }
};

// Three bits for each dimension name its source.
struct PermuteCoordinates {
  static Int5 apply(Usual<Int5> /*tail*/, const Int5& at, int sources) {
    Int5 result = 0;
    for (int dim = 0; dim < kRank; ++dim) result[dim] = at[(sources >> 3 * dim & 7) % kRank];
    return result;
  }
};

namespace names {

TILEHOST_VECTOR_NAMES(read_lfsr, ReadLfsr<char256>)
TILEHOST_NAME(s_read_lfsr, ReadLfsr<int>)
TILEHOST_OBJECT(write_lfsr_b, WriteLfsr<char256, bool>)
TILEHOST_OBJECT(write_lfsr_vb, WriteLfsr<char256, Mask>)
TILEHOST_OBJECT(write_lfsr_s, WriteLfsr<int, bool>)

TILEHOST_NAME(mov_irf_dim, GetCoordinate)
TILEHOST_NAME(prmt_indx, PermuteCoordinates)

inline Int5 set_indx(int value, const Int5& at, int dims, int /*switches*/ = 0, bool predicate = true,
                     bool polarity = false) {
  return merge_dims(predicate != polarity ? dims : 0, value, at);
}

inline Int5 get_index_space_offset() { return index_space_offset(); }
inline Int5 get_index_space_size() { return index_space_size(); }

template <typename... Values>
void printf(const char* format, const Values&... values) {
  // The unary plus turns a narrow float into a float. The empty string quiets -Wformat-security.
  __builtin_printf(format, +values..., "");
}

}  // namespace names
}  // namespace tilehost::tpc

#define LFSR read_lfsr_b()
#define LFSR_NO_CHANGE read_lfsr_b(SW_READ_ONLY)
#define S_LFSR s_read_lfsr()
#define S_LFSR_NO_CHANGE s_read_lfsr(SW_READ_ONLY)
#define V_LANE_ID_32 read_lane_id_4b_b()
#define V_LANE_ID_16 read_lane_id_2b_b()
#define V_LANE_ID_8 read_lane_id_1b_b()
