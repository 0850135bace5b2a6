target_sources(meshfold_objects PRIVATE communicator.c family.c group.c memory.c mesh.c options.c shape.c)
