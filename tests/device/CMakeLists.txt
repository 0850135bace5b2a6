# The device API through its public headers, on the collectives' harness. Ranks are threads.

meshfold_test(device_handles SOURCES handles.c LIBRARIES test_support LABELS threads)

if(MESHFOLD_HAS_CUDA)
  meshfold_test(device LIBRARIES test_support LABELS gpu
    SOURCES failures.c main.c messages.c script.c signals.c thread_groups.c
            script_kernel.cu survey_kernel.cu)
  set_tests_properties(device PROPERTIES RUN_SERIAL ON)
  meshfold_test_through_host(device)
endif()
