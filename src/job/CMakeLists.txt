target_sources(meshfold_objects PRIVATE
  blame.c failure.c greeting.c identity.c job.c journal.c liveness.c mail.c remote.c rendezvous.c segment.c socket.c
  uplink.c wait.c)
