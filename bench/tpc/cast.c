// f32 to bf16. One index-space member is 128 elements of one row.
void main(tensor wide, tensor narrow) {
  const int5 start = get_index_space_offset();
  const int5 end = start + get_index_space_size();
  for (int row = start[1]; row < end[1]; ++row) {
    for (int column = start[0] * 128; column < end[0] * 128; column += 128) {
      const int5 at = {column, row};
      const int5 rest = {column + 64, row};
      const float128 both = {v_f32_ld_tnsr_b(at, wide), v_f32_ld_tnsr_b(rest, wide)};
      v_bf16_st_tnsr(at, narrow, convert_float128_to_bfloat128(both, SW_RHNE | SW_LINEAR));
    }
  }
}
