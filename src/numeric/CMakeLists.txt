tilehost_layer(numeric tilehost_simd)
