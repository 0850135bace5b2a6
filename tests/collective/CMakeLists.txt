# The collectives through the public API: one set of scenarios, and a program for each platform.
add_subdirectory(../support support)

add_library(collective_scenarios STATIC conformance.c)
target_link_libraries(collective_scenarios PUBLIC test_support)

function(collective_test platform)
  string(TOUPPER ${platform} enumerator)
  meshfold_test(collective_${platform} SOURCES main.c LIBRARIES collective_scenarios LABELS ${ARGN})
  target_compile_definitions(test_collective_${platform} PRIVATE PLATFORM=${enumerator})
endfunction()

collective_test(cpu_threads threads)
collective_test(cpu_processes)
collective_test(gpu_threads gpu threads)
collective_test(gpu_processes gpu)
