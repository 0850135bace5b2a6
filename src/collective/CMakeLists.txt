target_sources(meshfold_objects PRIVATE
  all_to_all_v.c arguments.c device.c messages.c operands.c overlap.c request.c single.c submit.c)
