# libnccl.so.2, for programs that were linked against NCCL. See docs/nccl.md.
add_library(meshfold_nccl SHARED
  bundle.c calls.c comm.c configured.c error.c finish.c group.c init.c kernels.cu launch.c
  memory.c plan.c queries.c reduction.c split.c staging.c transfers.c unsupported.c
  watchdog.c)
target_link_libraries(meshfold_nccl PRIVATE meshfold CUDA::cudart_static Threads::Threads)

# A profiler wraps ncclSend and reaches ours as pncclSend.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS api.h)
file(STRINGS api.h aliases REGEX "^API ")
string(REGEX MATCHALL "nccl[A-Za-z0-9]+\\(" aliases "${aliases}")
list(FILTER aliases EXCLUDE REGEX Internal)
list(TRANSFORM aliases REPLACE "(.+)\\(" "LINKER:--defsym=p\\1=\\1")

# Detached threads run this code, so it is never unloaded.
target_link_options(meshfold_nccl PRIVATE ${aliases} LINKER:-z,nodelete
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# Built or installed, it is one folder below libmeshfold.
set_target_properties(meshfold_nccl PROPERTIES OUTPUT_NAME nccl SOVERSION 2
  INSTALL_RPATH "$ORIGIN/.." BUILD_WITH_INSTALL_RPATH ON)
