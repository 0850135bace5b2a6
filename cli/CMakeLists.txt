find_package(PkgConfig REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc>=2.5)

# What the command shares with bench/: argument parsing and the method of measurement.
add_library(meshfold_cli_shared STATIC arguments.c
  measure/gate.c measure/pattern.c measure/rig.c measure/timer_cpu.c measure/workload.c)
target_include_directories(meshfold_cli_shared PUBLIC .)
target_link_libraries(meshfold_cli_shared PUBLIC meshfold m)
if(MESHFOLD_HAS_CUDA)
  target_sources(meshfold_cli_shared PRIVATE measure/timer_cuda.c)
  target_compile_definitions(meshfold_cli_shared PUBLIC MFL_HAS_CUDA)
  target_link_libraries(meshfold_cli_shared PUBLIC CUDA::cudart_static)
endif()

add_executable(meshfold_cli bench.c bench_rank.c info.c launch.c main.c placement.c status.c
  supervise.c)
target_link_libraries(meshfold_cli PRIVATE meshfold_cli_shared PkgConfig::hwloc Threads::Threads m)
set_target_properties(meshfold_cli PROPERTIES
  OUTPUT_NAME meshfold RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(run.cmake)
