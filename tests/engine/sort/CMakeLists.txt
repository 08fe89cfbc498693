tilehost_test(engine_sort)
