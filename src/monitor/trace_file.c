#include "monitor/trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "job/segment.h"

/* Viewers choke on more, and a loop of small calls would go on to fill the disk. */
#define LARGEST_FILE ((off_t)1 << 30)

/* Whoever has a lock alone lets go at once, unless it has been stopped. */
#define PATIENCE (10 * MFL_SECOND)

/* The bytes that are locked, shared by all who run and by all who write. */
enum { RUNNING, WRITING };

static const char opening[] =
    "[\n{\"ph\":\"M\",\"pid\":0,\"tid\":0,\"name\":\"meshfold\",\"args\":{}}";
static const char closing[] = "\n]\n";

static int file = -1; /* stays open, so that this process's later meshes add to it */
static char file_path[PATH_MAX];
static atomic_bool writing;

static bool try_lock(int byte, short type) {
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    return fcntl(file, F_SETLK, &lock) == 0;
}

static bool share_lock(int byte) {
    for (const uint64_t end = mfl_now() + PATIENCE; !try_lock(byte, F_RDLCK);
         mfl_sleep(MFL_MILLISECOND))
        if ((errno != EAGAIN && errno != EACCES) || mfl_now() >= end)
            return false;
    return true;
}

static bool append(const char *text, size_t bytes) {
    return write(file, text, bytes) == (ssize_t)bytes;
}

/* Where the closing bracket's text starts, or -1. */
static off_t find_closing(void) {
    char last[sizeof closing] = "";
    const off_t start = lseek(file, 0, SEEK_END) - (off_t)strlen(closing);
    return pread(file, last, strlen(closing), start) > 0 && strcmp(last, closing) == 0 ? start : -1;
}

static bool open_file(const char *path) {
    file = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK, 0666);
    if (file < 0)
        return false;
    if (try_lock(RUNNING, F_WRLCK) &&
        (ftruncate(file, 0) != 0 || !append(opening, strlen(opening))))
        return false;
    return share_lock(RUNNING);
}

/* Takes away the bracket, if the last to leave has put one, before anybody writes again. */
static bool begin_writing(void) {
    for (const uint64_t end = mfl_now() + PATIENCE; mfl_now() < end; mfl_sleep(MFL_MILLISECOND)) {
        const off_t bracket = try_lock(WRITING, F_WRLCK) ? find_closing() : -1;
        if ((bracket >= 0 && ftruncate(file, bracket) != 0) || !share_lock(WRITING))
            return false;
        if (find_closing() < 0)
            return true;
        (void)try_lock(WRITING, F_UNLCK);
    }
    return false;
}

mfl_status mfl_trace_file_join(const char *path, int node) {
    if (strncmp(path, file_path, sizeof file_path) != 0)
        mfl_trace_file_forget();
    snprintf(file_path, sizeof file_path, "%s", path);
    char own_path[PATH_MAX + sizeof ".node127"];
    snprintf(own_path, sizeof own_path, node ? "%s.node%d" : "%s", path, node);
    if ((file >= 0 || open_file(own_path)) && begin_writing()) {
        writing = true;
        return MFL_OK;
    }
    const mfl_status status = mfl_fail_errno("MESHFOLD_TRACE: writing the file \"%s\"", own_path);
    mfl_trace_file_forget();
    return status;
}

void mfl_trace_file_leave(void) {
    writing = false;
    (void)try_lock(WRITING, F_UNLCK);
    if (try_lock(WRITING, F_WRLCK) && find_closing() < 0)
        (void)append(closing, strlen(closing));
    (void)try_lock(WRITING, F_UNLCK);
}

void mfl_trace_file_append(const char *text, size_t bytes) {
    if (writing && lseek(file, 0, SEEK_END) < LARGEST_FILE)
        (void)append(text, bytes); /* a full disk must not fail the job */
}

void mfl_trace_file_forget(void) {
    writing = false;
    mfl_close(&file);
}
