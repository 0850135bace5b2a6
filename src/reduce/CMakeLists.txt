target_sources(meshfold_objects PRIVATE fold.c integer_mean.c kernels_portable.c)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_sources(meshfold_objects PRIVATE kernels_avx2.c kernels_avx512.c)
  set_source_files_properties(kernels_avx2.c TARGET_DIRECTORY meshfold_objects
    PROPERTIES COMPILE_OPTIONS "-mavx2;-mf16c")
  set_source_files_properties(kernels_avx512.c TARGET_DIRECTORY meshfold_objects
    PROPERTIES COMPILE_OPTIONS "-mavx512bw;-mavx512dq;-mavx512vl")
endif()
