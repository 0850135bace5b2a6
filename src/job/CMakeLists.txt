target_sources(meshfold_objects PRIVATE
  failure.c identity.c job.c liveness.c mail.c rendezvous.c segment.c socket.c wait.c)
