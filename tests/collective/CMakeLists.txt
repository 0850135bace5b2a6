# The collectives through the public API: one set of scenarios, and a program for each platform.

add_library(collective_scenarios STATIC
  allocation_count.c arguments.c arithmetic.c blame.c conformance.c deadline.c hearsay.c
  huge_count.c joining.c liveness.c mismatch.c nodes_errors.c nodes_traffic.c objects.c order.c
  resources.c started.c started_errors.c uneven.c uneven_errors.c)
if(MESHFOLD_HAS_CUDA)
  target_sources(collective_scenarios PRIVATE context.c graphs.c streams.c)
endif()
target_link_libraries(collective_scenarios PUBLIC test_support)

function(collective_test platform)
  string(TOUPPER ${platform} enumerator)
  meshfold_test(collective_${platform} SOURCES main.c LIBRARIES collective_scenarios LABELS ${ARGN})
  target_compile_definitions(test_collective_${platform} PRIVATE PLATFORM=${enumerator})
  # Some scenarios set a short timeout, which another test's ranks could starve them into.
  set_tests_properties(collective_${platform} PROPERTIES RUN_SERIAL ON)
endfunction()

collective_test(cpu_threads threads)
collective_test(cpu_processes)
collective_test(gpu_threads gpu threads)
collective_test(gpu_processes gpu)
meshfold_test_through_host(collective_gpu_threads)

# The scenarios that hold for any mesh, once more with their ranks on two simulated nodes. Left out
# are those that need one process for all ranks, or to see a rank on another node leave.
add_test(NAME collective_across_nodes COMMAND test_collective_cpu_threads --nodes aba
  uneven/* objects/* order/* arguments/* mismatch/* deadline/* failure/* finished/* started/*
  bits/8-bit-pairs bits/across-sizes resources/* wrap/2^32-7 wrap/2^64-7
  --skip objects/one-thread --skip started/lost-peer* --skip resources/staging-64-ranks)
set_tests_properties(collective_across_nodes PROPERTIES LABELS threads RUN_SERIAL ON TIMEOUT 900)
