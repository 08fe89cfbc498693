// A 3 x 3 depthwise convolution over [channel, column, row]. One index-space member is 64 channels of one row.
void main(tensor x, tensor filters, tensor y) {
  const int5 start = get_index_space_offset();
  const int5 end = start + get_index_space_size();
  const int columns = get_dim_size(x, 1);
  for (int channel = start[0] * 64; channel < end[0] * 64; channel += 64) {
    float64 taps[9];
    for (int tap = 0; tap < 9; ++tap) {
      const int5 at = {channel, tap};
      taps[tap] = v_f32_ld_tnsr_b(at, filters);
    }
    for (int row = start[1]; row < end[1]; ++row) {
      for (int column = 0; column < columns; ++column) {
        float64 sum = 0;
        for (int tap = 0; tap < 9; ++tap) {
          const int5 from = {channel, column + tap % 3 - 1, row + tap / 3 - 1};
          sum = v_f32_mac_b(v_f32_ld_tnsr_b(from, x), taps[tap], sum);
        }
        const int5 at = {channel, column, row};
        v_f32_st_tnsr(at, y, sum);
      }
    }
  }
}
