#include "support/device.h"

static const char *obstacle(void) {
    return "this build has no CUDA back end";
}

const device cuda_device = {.obstacle = obstacle};
