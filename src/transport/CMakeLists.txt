target_sources(meshfold_objects PRIVATE call.c heap.c members.c
  shm/copy.c shm/exchange.c shm/messages.c shm/reduce.c shm/transport.c)
