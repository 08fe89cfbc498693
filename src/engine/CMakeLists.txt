tilehost_layer(engine tilehost_simd)
