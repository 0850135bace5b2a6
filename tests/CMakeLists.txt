find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

# meshfold_test(NAME SOURCES file... [INTERNAL] [LIBRARIES target...] [LABELS label...])
#
# A cmocka program. An INTERNAL one links the library's objects and sees src/; the others see only
# the public API. A program that exits with 77 has skipped, after printing why.
#
# Labels: "threads" runs its ranks as threads, so ThreadSanitizer can follow it; "gpu" needs a GPU.
function(meshfold_test name)
  cmake_parse_arguments(test INTERNAL "" "SOURCES;LIBRARIES;LABELS" ${ARGN})
  add_executable(test_${name} ${test_SOURCES})
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(test_${name} PRIVATE PkgConfig::cmocka m ${test_LIBRARIES}
                        $<IF:$<BOOL:${test_INTERNAL}>,meshfold_objects,meshfold>)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 LABELS "${test_LABELS}")
endfunction()

# Runs a GPU test once more, as on GPUs that have no peer access.
function(meshfold_test_through_host name)
  add_test(NAME ${name}_through_host COMMAND test_${name})
  set_tests_properties(${name}_through_host PROPERTIES ENVIRONMENT MESHFOLD_PEER_ACCESS=0
    SKIP_RETURN_CODE 77 TIMEOUT 900 LABELS gpu RUN_SERIAL ON)
endfunction()

# meshfold_pytest(NAME FILE [LABELS label...])
#
# A pytest file or folder, run on the built package by MESHFOLD_TEST_PYTHON, which has
# requirements.txt installed.
function(meshfold_pytest name file)
  cmake_parse_arguments(test "" "" LABELS ${ARGN})
  add_test(NAME ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
           COMMAND ${MESHFOLD_TEST_PYTHON} -m pytest -q -p no:cacheprovider ${file})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 LABELS "python;${test_LABELS}"
    ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endfunction()

foreach(folder support internal collective device attention attention_cpu architectures graph passes
               cli mpi nccl nodes_gpu replay stress faults)
  add_subdirectory(${folder})
endforeach()

# An interpreter cannot load a sanitized library.
if(MESHFOLD_PYTHON AND NOT MESHFOLD_SANITIZE)
  set(MESHFOLD_TEST_PYTHON python3 CACHE STRING "The interpreter that runs the package's tests")
  add_subdirectory(python)
  add_subdirectory(torch)
endif()

# The models use nothing of the build, so one kind of build is enough.
if(NOT MESHFOLD_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(models)
endif()

if(CMAKE_CROSSCOMPILING_EMULATOR)
  add_subdirectory(emulation)
endif()
