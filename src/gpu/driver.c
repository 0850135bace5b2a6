#include "gpu/driver.h"

#include <dlfcn.h>
#include <pthread.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static mfl_driver driver;
static const char *missing;

static void *find(void *library, const char *name) {
    void *function = dlsym(library, name);
    if (!function)
        missing = name;
    return function;
}

static void load(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        missing = "libcuda.so.1";
        return;
    }
#define FIND(name) *(void **)&driver.name = find(library, #name);
    MFL_DRIVER_FUNCTIONS(FIND)
#undef FIND
}

mfl_status mfl_driver_load(const mfl_driver **out) {
    pthread_once(&once, load);
    *out = &driver;
    return missing ? mfl_fail(MFL_UNSUPPORTED, "no usable NVIDIA driver: %s is missing", missing)
                   : MFL_OK;
}

mfl_status mfl_driver_check(CUresult result, const char *doing) {
    if (result == CUDA_SUCCESS)
        return MFL_OK;
    const char *reason = NULL;
    (void)driver.cuGetErrorString(result, &reason);
    return mfl_fail(result == CUDA_ERROR_OUT_OF_MEMORY ? MFL_NO_MEMORY : MFL_CUDA_ERROR, "%s: %s",
                    doing, reason ? reason : "an unknown driver error");
}
