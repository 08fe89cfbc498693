// Quantizes f32 to int8 with stochastic rounding. One index-space member is 256 elements of one row.
void main(tensor input, tensor output, float scale) {
  const int5 start = get_index_space_offset();
  const int5 end = start + get_index_space_size();

  for (int row = start[1]; row < end[1]; ++row) {
    for (int column = start[0] * 256; column < end[0] * 256; column += 256) {
      const int5 at = {column, row};
      const int5 next = {64};
      float256 x;
      x.v1 = v_f32_ld_tnsr_b(at, input) * scale;
      x.v2 = v_f32_ld_tnsr_b(at + next, input) * scale;
      x.v3 = v_f32_ld_tnsr_b(at + 2 * next, input) * scale;
      x.v4 = v_f32_ld_tnsr_b(at + 3 * next, input) * scale;
      v_i8_st_tnsr(at, output, convert_float256_to_char256(x, SW_SR | SW_LINEAR));
    }
  }
}
