target_sources(meshfold_cli PRIVATE npy.c run.c run_cpu.c run_expect.c run_job.c)
if(MESHFOLD_HAS_CUDA)
  target_sources(meshfold_cli PRIVATE run_cuda.c)
endif()
