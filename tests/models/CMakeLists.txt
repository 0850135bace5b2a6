find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
foreach(model bell channels lanes packets pipes slots)
  add_test(NAME model_${model} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
           COMMAND ${Python3_EXECUTABLE} check.py ${model}.pml)
  set_tests_properties(model_${model} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 LABELS models)
endforeach()
