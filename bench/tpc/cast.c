// f32 to bf16. One index-space member is 128 elements of one row.
void main(tensor wide, tensor narrow) {
  const int5 start = get_index_space_offset();
  const int5 end = start + get_index_space_size();
  for (int row = start[1]; row < end[1]; ++row) {
    for (int column = start[0] * 128; column < end[0] * 128; column += 64) {
      const int5 at = {column, row};
      v_bf16_st_tnsr(at, narrow, v_convert_f32_to_bf16_single_b(v_f32_ld_tnsr_b(at, wide), SW_RHNE, 0),
                     SW_PACK | SW_PCK_32_TO_16);
    }
  }
}
