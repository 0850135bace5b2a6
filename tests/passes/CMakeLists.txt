meshfold_test(passes_variadic SOURCES variadic.c INTERNAL)
meshfold_test(passes_vector SOURCES vector.c INTERNAL)
meshfold_test(passes_plans SOURCES plans.c INTERNAL)
set_tests_properties(passes_plans PROPERTIES WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
if(MESHFOLD_HAS_CUDA)
  meshfold_test(passes_capture SOURCES capture.c LIBRARIES CUDA::cudart_static Threads::Threads
                LABELS gpu)
  set_tests_properties(passes_capture PROPERTIES WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endif()

# Python modules that write programs, and use the command as those in ../cli do.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
function(passes_test name module device)
  add_test(NAME passes_${name} COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/${module})
  set(environment MESHFOLD_BUILD=${PROJECT_BINARY_DIR} PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli
                  PYTHONDONTWRITEBYTECODE=1 TEST_DEVICE=${device})
  set_tests_properties(passes_${name} PROPERTIES
    ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 900 LABELS "${ARGN}")
endfunction()

passes_test(decisions test_decisions.py cpu)
passes_test(order test_order.py cpu)
passes_test(explain test_explain.py cpu)
passes_test(bits test_bits.py cpu)
passes_test(bits_gpu test_bits.py cuda gpu)
