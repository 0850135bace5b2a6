# Part of Meshfold's build, and also a project of its own that uses an installed Meshfold:
#
#     cmake -S examples -B build/own -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.22)
project(meshfold_examples LANGUAGES C)

if(PROJECT_IS_TOP_LEVEL)
  find_package(meshfold 0.1 REQUIRED)
  find_package(CUDAToolkit QUIET)
  if(CUDAToolkit_FOUND)
    set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "")
    set(CMAKE_CUDA_ARCHITECTURES 80 90 CACHE STRING "GPU architectures to build for")
    set(CMAKE_CUDA_STANDARD 17)
    enable_language(CUDA)
  endif()
endif()

foreach(example all_reduce axial_attention ring training)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE meshfold::meshfold m)
endforeach()

# Within Meshfold's build only, which has found the MPIs; the file's comment has the mpicc line.
foreach(abi IN LISTS MESHFOLD_MPIS)
  add_executable(communicator_${abi} communicator.c)
  target_link_libraries(communicator_${abi} PRIVATE meshfold::meshfold mpi_${abi})
endforeach()

if(CUDAToolkit_FOUND)
  add_executable(cuda_all_reduce cuda_all_reduce.c)
  add_executable(compute_and_send compute_and_send.c compute_and_send_kernel.cu)
  add_executable(experts experts.c experts_kernels.cu)
  add_executable(decode decode.c decode_kernels.cu)
  foreach(example cuda_all_reduce compute_and_send experts decode)
    target_link_libraries(${example} PRIVATE meshfold::meshfold CUDA::cudart_static)
  endforeach()
endif()
