meshfold_test(family INTERNAL SOURCES family.c)

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
function(architectures_test name)
  add_test(NAME architectures_${name}
           COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(architectures_${name} PROPERTIES TIMEOUT 900
    ENVIRONMENT "CMAKE_COMMAND=${CMAKE_COMMAND};CMAKE_GENERATOR=${CMAKE_GENERATOR};${ARGN}")
endfunction()

architectures_test(spellings)
if(MESHFOLD_HAS_CUDA)
  architectures_test(commands NVCC=${CMAKE_CUDA_COMPILER})
endif()
