# Programs, from text to results. Start these from the repository's root, where their data is.
add_library(graph_harness STATIC harness.c ${PROJECT_SOURCE_DIR}/cli/npy.c)
target_link_libraries(graph_harness PUBLIC meshfold_cli_shared PkgConfig::cmocka)
add_dependencies(graph_harness meshfold_cli)

function(graph_test name)
  meshfold_test(graph_${name} ${ARGN})
  set_tests_properties(graph_${name} PROPERTIES WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

graph_test(cpu SOURCES results.c LIBRARIES graph_harness)
graph_test(gpu SOURCES results.c LIBRARIES graph_harness LABELS gpu)
target_compile_definitions(test_graph_gpu PRIVATE ON_GPU)
graph_test(command SOURCES command.c LIBRARIES graph_harness)
graph_test(api SOURCES api.c ../collective/allocation_count.c LIBRARIES Threads::Threads
           LABELS threads)
graph_test(reader SOURCES reader.c INTERNAL)
graph_test(plan SOURCES plan.c INTERNAL)
