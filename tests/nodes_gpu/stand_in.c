/* Just enough of a libnccl.so.2 to be loaded; see loading.c. */
#include <stdlib.h>

#define EXPORTED __attribute__((visibility("default")))
#define NEVER_CALLED(name)                                                                         \
    EXPORTED void name(void);                                                                      \
    void name(void) {                                                                              \
        abort();                                                                                   \
    }

NEVER_CALLED(ncclGetUniqueId)
NEVER_CALLED(ncclCommInitRankConfig)
NEVER_CALLED(ncclCommDestroy)
NEVER_CALLED(ncclCommAbort)
NEVER_CALLED(ncclGroupStart)
NEVER_CALLED(ncclGroupEnd)
NEVER_CALLED(ncclSend)
NEVER_CALLED(ncclRecv)
NEVER_CALLED(ncclGetErrorString)

EXPORTED int ncclGetVersion(int *version);
EXPORTED int ncclCommGetAsyncError(void *communicator, int *error);
EXPORTED const char *ncclGetLastError(void *communicator);

enum { OWN_ANSWER = 12345 };

int ncclGetVersion(int *version) {
    const char *given = getenv("STAND_IN_VERSION");
    *version = given ? (int)strtol(given, NULL, 10) : 22809;
    return 0;
}

int ncclCommGetAsyncError(void *communicator, int *error) {
    (void)communicator;
    *error = OWN_ANSWER;
    return 0;
}

const char *ncclGetLastError(void *communicator) {
    int (*volatile ask)(void *, int *) = ncclCommGetAsyncError; /* as the linker has bound it */
    int error = 0;
    (void)ask(communicator, &error);
    return error == OWN_ANSWER ? "the stand-in, which reaches itself" : "intercepted";
}
