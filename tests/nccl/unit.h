/* cmocka, and assertions on NCCL's results. */
#ifndef TESTS_NCCL_UNIT_H
#define TESTS_NCCL_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "nccl/api.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#define assert_nccl(call) assert_result(call, ncclSuccess, "")

/* The call gives `expected`, and the last error then contains `words`. */
#define assert_result(call, expected, words)                                                       \
    check_result(call, expected, words, #call, __FILE__, __LINE__)

static inline void check_result(ncclResult_t result, ncclResult_t expected, const char *words,
                                const char *call, const char *file, int line) {
    const char *message = ncclGetLastError(NULL);
    if (result == expected && strstr(message, words))
        return;
    print_error("%s gave %d \"%s\"; expected %d \"%s\"\n", call, result, message, expected, words);
    _fail(file, line);
}

/* What NCCL_CONFIG_INITIALIZER makes. */
static inline ncclConfig_t default_config(void) {
    const int unset = NCCL_CONFIG_UNDEF_INT;
    return (ncclConfig_t){
        {sizeof(ncclConfig_t), NCCL_API_MAGIC, NCCL_VERSION_CODE}, unset, unset, unset, unset};
}

#endif
