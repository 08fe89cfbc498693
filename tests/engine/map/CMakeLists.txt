tilehost_test(engine_map)
