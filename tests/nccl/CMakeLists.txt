if(NOT TARGET meshfold_nccl)
  return()
endif()

add_library(nccl_user INTERFACE)
target_include_directories(nccl_user INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(nccl_user INTERFACE meshfold_nccl CUDA::cudart_static Threads::Threads)

meshfold_test(nccl_host SOURCES host.c LIBRARIES nccl_user)
meshfold_test(nccl_plan SOURCES plan.c ${PROJECT_SOURCE_DIR}/nccl/plan.c LIBRARIES nccl_user)
meshfold_test(nccl_gpu SOURCES aborts.c collectives.c gpu.c groups.c lifetime.c reductions.c rig.c
              LIBRARIES nccl_user LABELS gpu)

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
function(drop_in_script name)
  add_test(NAME nccl_${name} COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py
                                     $<TARGET_FILE:meshfold_nccl>)
  set_tests_properties(nccl_${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 LABELS "${ARGN}")
endfunction()

# Python cannot load a library that was built for a sanitizer.
if(NOT MESHFOLD_SANITIZE)
  drop_in_script(exports)
  drop_in_script(pytorch gpu)
endif()

# Its last test traps, which under MPS can take other tests' processes along.
set_tests_properties(nccl_gpu PROPERTIES RUN_SERIAL ON)
