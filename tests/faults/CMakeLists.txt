# The fault matrix: a program for each platform, as for the collectives.

add_library(fault_cells OBJECT
  absences.c cell.c differences.c full_gpu.c joining.c lapses.c shortages.c surroundings.c
  ../collective/allocation_count.c)
target_link_libraries(fault_cells PUBLIC test_support)

# Where every cell is slow, all-reduce and a batch of messages stand for the other calls.
set(two_calls --skip */reduce*/* --skip */all-[gt]*/* --skip */b*/* --skip */*-many/*
              --skip */permute/* --skip */*-chain/*)
set(selection)
if(MESHFOLD_SANITIZE OR CMAKE_CROSSCOMPILING)
  set(selection ${two_calls})
endif()

foreach(platform cpu_processes gpu_threads gpu_processes)
  string(TOUPPER ${platform} enumerator)
  add_executable(test_faults_${platform} main.c)
  target_link_libraries(test_faults_${platform} PRIVATE fault_cells test_support)
  target_compile_definitions(test_faults_${platform} PRIVATE PLATFORM=${enumerator})
endforeach()

add_test(NAME faults_cpu COMMAND test_faults_cpu_processes ${selection})
add_test(NAME faults_across_nodes
         COMMAND test_faults_cpu_processes --nodes aabb --skip surroundings/*
                 --skip stopped/*/small --skip skips/*/large --skip */after-threads* ${selection})
add_test(NAME faults_gpu_threads COMMAND test_faults_gpu_threads)
add_test(NAME faults_gpu_processes COMMAND test_faults_gpu_processes)
add_test(NAME faults_gpu_across_nodes COMMAND test_faults_gpu_processes --nodes aabb)
set_tests_properties(faults_gpu_across_nodes PROPERTIES ENVIRONMENT MESHFOLD_TIMEOUT=2)
set(on_gpu faults_gpu_threads faults_gpu_processes faults_gpu_across_nodes)

# Some cells set a short timeout, which another test's ranks could starve them into.
set_tests_properties(faults_cpu faults_across_nodes ${on_gpu}
                     PROPERTIES RUN_SERIAL ON SKIP_RETURN_CODE 77 TIMEOUT 900)
set_tests_properties(${on_gpu} PROPERTIES LABELS gpu TIMEOUT 1800)
