target_sources(meshfold_objects PRIVATE courier.c keep.c progress.c queue.c request.c worker.c)
