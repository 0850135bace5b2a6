target_sources(meshfold_objects PRIVATE build.c cpu.c dtype.c error.c setting.c)

if(MESHFOLD_HAS_CUDA)
  list(JOIN CMAKE_CUDA_ARCHITECTURES , architectures)
endif()
target_compile_definitions(meshfold_objects PRIVATE
  MFL_VERSION="${PROJECT_VERSION}" MFL_CUDA_ARCHITECTURES="${architectures}")
