// One index-space member is a row of whole vectors.
__local__ float64 kept[64];

void main(tensor x, tensor y) {
  const int vectors = get_dim_size(x, 0) / 64;
  const int first = get_index_space_offset()[0];
  for (int row = first; row < first + get_index_space_size()[0]; ++row) {
    int5 at = {0, row};
    float64 most = as_float(0xff800000);
    for (int i = 0; i < vectors; ++i) {
      at[0] = 64 * i;
      kept[i] = v_f32_ld_tnsr_b(at, x);
      most = v_f32_max_b(most, kept[i]);
    }
    most = v_f32_reduce_max(most);
    float64 sum = 0;
    for (int i = 0; i < vectors; ++i) {
      kept[i] = v_exp_f32(kept[i] - most);
      sum += kept[i];
    }
    const float64 scale = v_reciprocal_f32(v_f32_reduce_add(sum));
    for (int i = 0; i < vectors; ++i) {
      at[0] = 64 * i;
      v_f32_st_tnsr(at, y, kept[i] * scale);
    }
  }
}
