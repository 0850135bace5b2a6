target_sources(meshfold_objects PRIVATE backlog.c call.c fault.c heap.c members.c mpi/load.c
  shm/all_to_all.c shm/exchange.c shm/messages.c shm/publish.c shm/reduce.c shm/transport.c)
add_subdirectory(mpi/plugin)

if(MESHFOLD_HAS_CUDA)
  target_sources(meshfold_objects PRIVATE
    cuda/cards.c cuda/collective.c cuda/link.c cuda/mapping.c cuda/messages.c
    cuda/order.c cuda/port.c
    cuda/kernels/messages.cu cuda/kernels/packets.cu cuda/kernels/pipe_copy.cu
    cuda/kernels/pipe_reduce.cu cuda/kernels/prepare.cu cuda/kernels/uneven.cu
    nccl/callbacks.c nccl/connect.c nccl/keeper.c nccl/launch.c nccl/library.c nccl/room.c)
endif()
