# Finds the CUDA toolkit and chooses the architectures. Sets MESHFOLD_HAS_CUDA.

set(MESHFOLD_HAS_CUDA OFF)
if(NOT MESHFOLD_CUDA)
  return()
endif()

find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda
             PATH_SUFFIXES bin)
if(NOT CMAKE_CUDA_COMPILER)
  if(NOT MESHFOLD_CUDA STREQUAL AUTO)
    message(FATAL_ERROR "MESHFOLD_CUDA is on, but there is no nvcc on PATH or under CUDA_HOME")
  endif()
  message(STATUS "No CUDA toolkit: building for the CPU only")
  return()
endif()

# Kernels take operand tables of more than 4 KiB as arguments, which came with CUDA 12.1.
execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_banner)
string(REGEX MATCH "release ([0-9.]+)" nvcc_banner "${nvcc_banner}")
if(CMAKE_MATCH_1 VERSION_LESS 12.1)
  if(NOT MESHFOLD_CUDA STREQUAL AUTO)
    message(FATAL_ERROR "${CMAKE_CUDA_COMPILER} is CUDA ${CMAKE_MATCH_1}; need 12.1 or later")
  endif()
  message(STATUS "CUDA ${CMAKE_MATCH_1} is older than 12.1: building for the CPU only")
  return()
endif()

if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE present RESULT_VARIABLE failed ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" present "${present}")
  if(failed OR NOT present)
    set(present 8.0 9.0)
  endif()
  list(REMOVE_DUPLICATES present)
  string(REPLACE "." "" present "${present}")
  set(CMAKE_CUDA_ARCHITECTURES "${present}" CACHE STRING "GPU architectures to build for")
endif()

enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
set(MESHFOLD_HAS_CUDA ON)
message(STATUS "CUDA architectures: ${CMAKE_CUDA_ARCHITECTURES}")

set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)

# No contraction and no flushing of subnormals, so that a GPU gives the CPU's bits.
set(flags --fmad=false --ftz=false --prec-div=true -Xcompiler=-Wall,-Wextra)
if(MESHFOLD_WERROR)
  list(APPEND flags --Werror=all-warnings -Xcompiler=-Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${flags}>")
