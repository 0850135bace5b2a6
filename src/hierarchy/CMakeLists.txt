target_sources(meshfold_objects PRIVATE placement.c)
