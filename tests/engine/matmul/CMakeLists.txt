tilehost_test(matmul)
