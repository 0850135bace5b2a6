target_sources(meshfold_objects PRIVATE
  arena.c build.c build_control.c function.c graph.c print.c program.c type.c verify.c
  infer.c infer_attention.c infer_collective.c infer_control.c infer_indexed.c
  expand/apply.c expand/bits.c expand/fold.c expand/scatter.c expand/shorthand.c expand/sort.c
  expand/window.c
  exec/executable.c exec/library.c exec/lower.c exec/lower_chain.c
  exec/lower_collective.c exec/lower_control.c
  exec/lower_dot.c exec/lower_indexed.c exec/memory.c exec/pieces.c exec/plan.c exec/planner.c
  exec/attention.c exec/lower_attention.c exec/lower_donation.c exec/lower_overlap.c exec/pointers.c exec/ranks.c)
add_subdirectory(exec/cpu)

add_subdirectory(passes)

add_subdirectory(builder)

if(MESHFOLD_HAS_CUDA)
  target_sources(meshfold_objects PRIVATE
    exec/cuda/cublas.c exec/cuda/executor.c exec/cuda/kernels.cu exec/cuda/map.cu
    exec/cuda/second_stream.c)
  target_compile_definitions(meshfold_objects PRIVATE
    MFL_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")
endif()
