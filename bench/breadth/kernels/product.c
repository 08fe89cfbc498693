// c = a b, with a scalar load for each element of a. One index-space member is 64 columns of 4 rows.
void main(tensor a, tensor b, tensor c) {
  const int5 start = get_index_space_offset();
  const int5 end = start + get_index_space_size();
  const int depth = get_dim_size(a, 0);
  for (int row = start[1] * 4; row < end[1] * 4; row += 4) {
    for (int column = start[0] * 64; column < end[0] * 64; column += 64) {
      float64 sums[4] = {0, 0, 0, 0};
      for (int k = 0; k < depth; ++k) {
        const int5 in_b = {column, k};
        const float64 right = v_f32_ld_tnsr_b(in_b, b);
        for (int i = 0; i < 4; ++i) {
          const int5 in_a = {k, row + i};
          sums[i] = v_f32_mac_b(v_f32_ld_g((__global__ float*)gen_addr(in_a, a)), right, sums[i]);
        }
      }
      for (int i = 0; i < 4; ++i) {
        const int5 at = {column, row + i};
        v_f32_st_tnsr(at, c, sums[i]);
      }
    }
  }
}
