meshfold_test(kernels INTERNAL SOURCES kernels.c)
meshfold_test(backlog INTERNAL SOURCES backlog.c)
meshfold_test(quota INTERNAL SOURCES quota.c)
meshfold_test(notices INTERNAL SOURCES notices.c LABELS threads)

meshfold_test(lookout INTERNAL SOURCES lookout.c LIBRARIES test_support LABELS threads)
set_tests_properties(lookout PROPERTIES RUN_SERIAL ON) # others could starve it into its timeout
