// A curve of 64 parabolas from the kernel's own table. One index-space member is 64 elements of a row.
void main(tensor x, tensor table, tensor y) {
  const int5 start = get_index_space_offset();
  const int5 end = start + get_index_space_size();
  set_lut_64(table);
  for (int row = start[1]; row < end[1]; ++row) {
    for (int column = start[0] * 64; column < end[0] * 64; column += 64) {
      const int5 at = {column, row};
      const float64 value = v_f32_ld_tnsr_b(at, x);
      const uint64 entries = (uint64)value >> 17 & 63;
      const float128 rest = v_f32_lookup_2c(entries, 2, SW_LUT_PTR);
      v_f32_st_tnsr(at, y, v_f32_lookup_1c(entries, 2, SW_LUT_PTR) + value * (rest.v1 + value * rest.v2));
    }
  }
}
