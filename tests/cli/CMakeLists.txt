meshfold_test(measure SOURCES measure.c LIBRARIES meshfold_cli_shared Threads::Threads
              LABELS threads)

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
if(MESHFOLD_SANITIZE)
  set(user_flags -fsanitize=${MESHFOLD_SANITIZE})
endif()
set(environment MESHFOLD_BUILD=${PROJECT_BINARY_DIR} CMAKE_COMMAND=${CMAKE_COMMAND}
                CC=${CMAKE_C_COMPILER} CFLAGS=${user_flags} PYTHONDONTWRITEBYTECODE=1)

# Each is a unittest module that uses the command as a user would; see command.py.
function(command_test name)
  add_test(NAME cli_${name} COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(cli_${name} PROPERTIES
    ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 300 LABELS "${ARGN}")
endfunction()

foreach(name bench compare examples install launch scripts usage)
  command_test(${name})
endforeach()
command_test(gpu gpu)
