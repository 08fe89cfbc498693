tilehost_test(engine_move)
