// int8(x / 2 + 3) from f16, in f16. One index-space member is 256 elements of a row.
void main(tensor x, tensor y) {
  const int5 start = get_index_space_offset();
  const int5 end = start + get_index_space_size();
  for (int row = start[1]; row < end[1]; ++row) {
    for (int column = start[0] * 256; column < end[0] * 256; column += 256) {
      const int5 at = {column, row};
      const int5 next = {column + 128, row};
      const half256 scaled = {v_f16_mac_b(v_f16_ld_tnsr_b(at, x), 0.5f, 3.0f),
                              v_f16_mac_b(v_f16_ld_tnsr_b(next, x), 0.5f, 3.0f)};
      v_i8_st_tnsr(at, y, convert_half256_to_char256(scaled, SW_LINEAR));
    }
  }
}
