# The programs that compare.py runs. Each MPI has its own ABI, and so its own program.

add_library(contest STATIC contest.c variant.c)
target_link_libraries(contest PUBLIC meshfold_cli_shared)

foreach(abi IN LISTS MESHFOLD_MPIS)
  add_executable(versus_${abi} traffic.c versus_mpi.c)
  target_link_libraries(versus_${abi} PRIVATE contest mpi_${abi})
endforeach()

if(MESHFOLD_HAS_CUDA)
  add_executable(versus_nccl versus_nccl.c)
  target_link_libraries(versus_nccl PRIVATE contest ${CMAKE_DL_LIBS})

  # Run on its own: its peers are plain launches and plain graphs.
  add_executable(replay replay.c replay_kernel.cu)
  target_link_libraries(replay PRIVATE meshfold CUDA::cudart_static)
endif()
