find_package(PkgConfig REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc>=2.5)

add_executable(meshfold_cli arguments.c launch.c main.c placement.c supervise.c)
target_link_libraries(meshfold_cli PRIVATE meshfold PkgConfig::hwloc Threads::Threads m)
set_target_properties(meshfold_cli PROPERTIES
  OUTPUT_NAME meshfold RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(MESHFOLD_HAS_CUDA)
  target_compile_definitions(meshfold_cli PRIVATE MFL_HAS_CUDA)
  target_link_libraries(meshfold_cli PRIVATE CUDA::cudart_static)
endif()

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/run.cmake)
  include(run.cmake)
  target_compile_definitions(meshfold_cli PRIVATE CLI_HAS_RUN)
endif()
