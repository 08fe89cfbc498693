// y = x sigmoid(x) in bf16, computed in f32. One index-space member is 128 elements of one row.
void main(tensor x, tensor y) {
  const int5 start = get_index_space_offset();
  const int5 end = start + get_index_space_size();
  for (int row = start[1]; row < end[1]; ++row) {
    for (int column = start[0] * 128; column < end[0] * 128; column += 128) {
      const int5 at = {column, row};
      float128 wide = v_convert_bf16_to_f32_all_b(v_bf16_ld_tnsr_b(at, x));
      wide.v1 *= v_sigmoid_f32(wide.v1);
      wide.v2 *= v_sigmoid_f32(wide.v2);
      v_bf16_st_tnsr(at, y, v_convert_f32_to_bf16_all_b(wide));
    }
  }
}
