# A toolchain file: builds for AArch64 on another Linux machine, and runs the tests under qemu-user.
# scripts/sysroot fetches the libraries.
#
#     cmake -S . -B build/aarch64 --toolchain cmake/aarch64.cmake -DMESHFOLD_SYSROOT=FOLDER

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(MESHFOLD_CUDA OFF CACHE STRING "")

set(MESHFOLD_SYSROOT ${CMAKE_CURRENT_LIST_DIR}/../build/sysroot CACHE PATH "AArch64's libraries")
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES MESHFOLD_SYSROOT)
get_filename_component(sysroot ${MESHFOLD_SYSROOT} ABSOLUTE)
set(libraries ${sysroot}/usr/lib/aarch64-linux-gnu)

set(CMAKE_SYSROOT ${sysroot})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${sysroot})
set(ENV{PKG_CONFIG_LIBDIR} ${libraries}/pkgconfig)

set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L ${sysroot})
