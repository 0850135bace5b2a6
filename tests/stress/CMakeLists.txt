meshfold_test(stress SOURCES draw.c main.c usage.c worker.c LIBRARIES test_support LABELS threads)

function(stress_test name label)
  add_test(NAME stress_${name} COMMAND test_stress ${ARGN})
  set_tests_properties(stress_${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 LABELS "${label}")
endfunction()

stress_test(processes "" --on cpu-processes --seed 2 --rows 3)
stress_test(gpu gpu --on gpu-threads --seed 3)
set_tests_properties(stress_gpu PROPERTIES RUN_SERIAL ON) # it watches the whole card's memory
