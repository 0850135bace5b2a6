find_package(ZLIB REQUIRED)
target_sources(meshfold_cli PRIVATE
  explain.c npy.c npz.c run.c run_cpu.c run_expect.c run_inputs.c run_job.c run_launched.c
  run_random.c run_shards.c run_summary.c)
target_link_libraries(meshfold_cli PRIVATE ZLIB::ZLIB)
if(MESHFOLD_HAS_CUDA)
  target_sources(meshfold_cli PRIVATE run_cuda.c)
endif()
