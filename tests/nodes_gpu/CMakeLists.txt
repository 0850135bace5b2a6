# CUDA meshes that span nodes.
if(NOT MESHFOLD_HAS_CUDA)
  return()
endif()

# A sanitizer lets no library be preloaded ahead of it, or bound to its own symbols.
if(NOT MESHFOLD_SANITIZE)
  add_library(nccl_stand_in SHARED stand_in.c)
  set_target_properties(nccl_stand_in PROPERTIES OUTPUT_NAME nccl SOVERSION 2
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/stand_in)
  meshfold_test(nodes_gpu_loading INTERNAL SOURCES loading.c)
  add_dependencies(test_nodes_gpu_loading nccl_stand_in meshfold_nccl)
  target_compile_definitions(test_nodes_gpu_loading PRIVATE
    STAND_IN_FOLDER="$<TARGET_FILE_DIR:nccl_stand_in>"
    DROP_IN_FOLDER="$<TARGET_FILE_DIR:meshfold_nccl>")
endif()

meshfold_test(nodes_gpu_errand INTERNAL SOURCES errand.c)
meshfold_test(nodes_gpu_room INTERNAL SOURCES room.c)

meshfold_test(nodes_gpu SOURCES calls.c connecting.c failures.c main.c
               LIBRARIES collective_scenarios LABELS gpu)
set_tests_properties(nodes_gpu PROPERTIES RUN_SERIAL ON TIMEOUT 900)
