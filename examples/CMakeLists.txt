# Part of Meshfold's build, and also a project of its own that uses an installed Meshfold:
#
#     cmake -S examples -B build/own -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.22)
project(meshfold_examples LANGUAGES C)

if(PROJECT_IS_TOP_LEVEL)
  find_package(meshfold 0.1 REQUIRED)
  find_package(CUDAToolkit QUIET)
endif()

foreach(example all_reduce ring)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE meshfold::meshfold)
endforeach()

if(CUDAToolkit_FOUND)
  add_executable(cuda_all_reduce cuda_all_reduce.c)
  target_link_libraries(cuda_all_reduce PRIVATE meshfold::meshfold CUDA::cudart_static)
endif()
