#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[MFL_MESSAGE_BYTES];

/* The message becomes the formatted text, followed by ": <cause>" if there is one. */
__attribute__((format(printf, 2, 0))) static void compose(const char *cause, const char *format,
                                                          va_list arguments) {
    char text[sizeof message];
    const int length = vsnprintf(text, sizeof text, format, arguments);
    if (cause && length >= 0 && (size_t)length < sizeof text)
        snprintf(text + length, sizeof text - length, ": %s", cause);
    memcpy(message, text, strlen(text) + 1);
}

void mfl_message_set(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    compose(NULL, format, arguments);
    va_end(arguments);
}

void mfl_message_prefix(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    compose(message, format, arguments);
    va_end(arguments);
}

bool mfl_message_set_errno(const char *format, ...) {
    const int error = errno;
    char meaning[128];
    va_list arguments;
    va_start(arguments, format);
    compose(strerror_r(error, meaning, sizeof meaning), format, arguments);
    va_end(arguments);
    return error == ENOMEM;
}

const char *mfl_last_error(void) {
    return message;
}

const char *mfl_status_name(mfl_status status) {
    switch (status) {
    case MFL_OK: return "MFL_OK";
    case MFL_INVALID: return "MFL_INVALID";
    case MFL_MISMATCH: return "MFL_MISMATCH";
    case MFL_TIMEOUT: return "MFL_TIMEOUT";
    case MFL_PEER_LOST: return "MFL_PEER_LOST";
    case MFL_ABORTED: return "MFL_ABORTED";
    case MFL_NO_MEMORY: return "MFL_NO_MEMORY";
    case MFL_UNSUPPORTED: return "MFL_UNSUPPORTED";
    case MFL_SYSTEM: return "MFL_SYSTEM";
    case MFL_CUDA_ERROR: return "MFL_CUDA_ERROR";
    }
    return "unknown status";
}
