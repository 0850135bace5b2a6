#include "job/boards.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "job/segment.h"

/* ---- Processes ---- */

/* As much as fits, or nothing. */
static void read_text(const char *path, char *text, size_t bytes) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t length = file < 0 ? 0 : read(file, text, bytes - 1);
    mfl_close(&file);
    text[length > 0 ? length : 0] = '\0';
}

static char read_stat(int process, int *parent) {
    char path[sizeof "/proc/-2147483648/stat"], text[256];
    snprintf(path, sizeof path, "/proc/%d/stat", process);
    read_text(path, text, sizeof text);
    const char *fields = strrchr(text, ')'); /* PID (NAME) STATE PARENT ... */
    const bool whole = fields && strlen(fields) > strlen(") S ");
    *parent = whole ? (int)strtol(fields + strlen(") S "), NULL, 10) : 0;
    return (char)(whole ? fields[2] : 0);
}

char mfl_process_state(int process) {
    int parent;
    return read_stat(process, &parent);
}

uint64_t mfl_pid_namespace(void) {
    struct stat space = {0};
    (void)stat("/proc/self/ns/pid", &space);
    return space.st_ino;
}

static uint64_t machine_token;

/* Containers can share a name, and a machine's clones a boot. */
static void identify_machine(void) {
    struct utsname names = {0};
    (void)uname(&names);
    char boot[64];
    read_text("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    machine_token = mfl_hash_text(mfl_hash_text(0, boot), names.nodename);
}

/* Other machines, and containers that share a socket namespace, reuse our process id. */
mfl_process mfl_own_process(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, identify_machine);
    const uint64_t space = mfl_hash(machine_token, mfl_pid_namespace());
    return (mfl_process){mfl_hash(space, (uint64_t)getpid()), getpid()};
}

static bool descends_from(int process, int ancestor) {
    while (process > 0 && process != ancestor)
        (void)read_stat(process, &process);
    return process == ancestor;
}

/* ---- Boards ---- */

static mfl_status add_once(mfl_board_views *views, int descriptor) {
    struct stat file;
    if (fstat(descriptor, &file) != 0 || file.st_uid != geteuid())
        return MFL_OK;
    for (size_t i = 0; i < views->count; i++)
        if (views->list[i].inode == file.st_ino)
            return MFL_OK;
    int size = MFL_MAX_RANKS;
    while (size > 0 && mfl_board_bytes(size) != (size_t)file.st_size)
        size--;
    if (size == 0) /* another version's */
        return MFL_OK;
    mfl_board_view *more = realloc(views->list, (views->count + 1) * sizeof *more);
    if (!more)
        return mfl_fail(MFL_NO_MEMORY, "listing meshes");
    views->list = more;
    const mfl_board *board = mmap(NULL, file.st_size, PROT_READ, MAP_SHARED, descriptor, 0);
    if (board == MAP_FAILED)
        return mfl_fail_errno("mapping a mesh's board");
    views->list[views->count++] = (mfl_board_view){board, size, file.st_ino};
    return MFL_OK;
}

static bool is_board(int folder, const char *name) {
    static const char wanted[] = "/memfd:meshfold-board";
    char target[sizeof wanted - 1];
    return readlinkat(folder, name, target, sizeof target) == sizeof target &&
           memcmp(target, wanted, sizeof target) == 0;
}

/* What cannot be opened has ended meanwhile or is not ours to see, unless this process is short. */
static mfl_status excuse(const char *path) {
    const bool is_short = errno == EMFILE || errno == ENFILE || errno == ENOMEM;
    return is_short ? mfl_fail_errno("reading %s", path) : MFL_OK;
}

mfl_status mfl_board_views_add(mfl_board_views *views, int process) {
    char path[sizeof "/proc/-2147483648/fd"];
    snprintf(path, sizeof path, "/proc/%d/fd", process);
    struct stat owner;
    if (stat(path, &owner) != 0 || owner.st_uid != geteuid())
        return MFL_OK;
    DIR *folder = opendir(path);
    if (!folder)
        return excuse(path);
    mfl_status status = MFL_OK;
    for (const struct dirent *entry; status == MFL_OK && (entry = readdir(folder));) {
        if (!is_board(dirfd(folder), entry->d_name))
            continue;
        int descriptor = openat(dirfd(folder), entry->d_name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        status = descriptor < 0 ? excuse(path) : add_once(views, descriptor);
        mfl_close(&descriptor);
    }
    closedir(folder);
    return status;
}

mfl_status mfl_board_views_add_family(mfl_board_views *views, int ancestor) {
    DIR *processes = opendir("/proc");
    if (!processes)
        return mfl_fail_errno("reading /proc");
    mfl_status status = MFL_OK;
    for (const struct dirent *entry; status == MFL_OK && (entry = readdir(processes));) {
        const int process = (int)strtol(entry->d_name, NULL, 10);
        if (process > 0 && (!ancestor || descends_from(process, ancestor)))
            status = mfl_board_views_add(views, process);
    }
    closedir(processes);
    return status;
}

void mfl_board_views_free(mfl_board_views *views) {
    for (size_t i = 0; i < views->count; i++)
        munmap((void *)views->list[i].board, mfl_board_bytes(views->list[i].size));
    free(views->list);
    *views = (mfl_board_views){0};
}
