target_sources(meshfold_objects PRIVATE
  bailiff.c blame.c boards.c failure.c greeting.c guest.c hearsay.c host.c identity.c inquiry.c
  job.c journal.c lapse.c liveness.c lookout.c mail.c obituary.c pulse.c remote.c rendezvous.c
  scene.c segment.c sentinel.c socket.c uplink.c venue.c wait.c)
