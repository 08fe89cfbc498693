// y = 2x in f32, with a depth that leaves each row's last vector short. One index-space member is 64 elements of a row.
void main(tensor x, tensor y) {
  const int5 start = get_index_space_offset();
  const int5 end = start + get_index_space_size();
  for (int row = start[1]; row < end[1]; ++row) {
    for (int column = start[0] * 64; column < end[0] * 64; column += 64) {
      const int5 at = {column, row};
      v_f32_st_tnsr(at, y, v_f32_ld_tnsr_b(at, x) * 2.0f);
    }
  }
}
