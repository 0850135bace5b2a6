meshfold_test(kernels INTERNAL SOURCES kernels.c)
meshfold_test(backlog INTERNAL SOURCES backlog.c)
meshfold_test(quota INTERNAL SOURCES quota.c)
meshfold_test(notices INTERNAL SOURCES notices.c LABELS threads)
