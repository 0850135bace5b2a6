target_sources(meshfold_objects PRIVATE
  all_to_all.c bundles.c crossing.c greeting.c permute.c placement.c reduce.c rounds.c small.c
  spread.c transport.c uneven.c cpu/engine.c cpu/messages.c cpu/waits.c)

if(MESHFOLD_HAS_CUDA)
  target_sources(meshfold_objects PRIVATE
    cuda/bridge.c cuda/engine.c cuda/messages.c cuda/script.cu cuda/watchdog.c cuda/wire.c
    cuda/writer.c)
endif()
