# Under pip, no Makefile has looked for the system's packages. This names all that are missing at
# once, and how to install them.

set(purposes build)
if(MESHFOLD_CUDA)
  list(APPEND purposes cuda-if-any)
endif()
cmake_path(GET CMAKE_COMMAND PARENT_PATH cmake_folder)
execute_process(
  COMMAND ${CMAKE_COMMAND} -E env "CC=${CMAKE_C_COMPILER}" "PATH=$ENV{PATH}:${cmake_folder}"
          sh ${PROJECT_SOURCE_DIR}/scripts/packages --check ${purposes}
  ERROR_VARIABLE advice RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "${advice}")
endif()
