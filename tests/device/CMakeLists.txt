tilehost_test(device)
