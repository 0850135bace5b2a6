target_sources(meshfold_objects PRIVATE family.c group.c memory.c mesh.c options.c shape.c)
