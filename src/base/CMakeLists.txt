target_sources(meshfold_objects PRIVATE build.c cpu.c dtype.c error.c json.c pool.c quota.c
  reserve.c setting.c thread.c)

if(MESHFOLD_HAS_CUDA)
  list(JOIN MESHFOLD_TARGETS , architectures)
  string(REPLACE -real "" architectures ${architectures})
endif()
target_compile_definitions(meshfold_objects PRIVATE
  MFL_VERSION="${PROJECT_VERSION}" MFL_CUDA_ARCHITECTURES="${architectures}")
