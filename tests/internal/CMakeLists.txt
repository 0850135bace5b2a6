meshfold_test(kernels INTERNAL SOURCES kernels.c)
