#include "monitor/boards.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "job/segment.h"

typedef struct tour {
    mfl_board_visitor *visit;
    void *context;
    ino_t *seen;
    size_t seen_count;
} tour;

/* ---- Processes ---- */

static char read_stat(int process, int *parent) {
    char text[256];
    snprintf(text, sizeof text, "/proc/%d/stat", process);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    const ssize_t length = file < 0 ? 0 : read(file, text, sizeof text - 1);
    mfl_close(&file);
    text[length > 0 ? length : 0] = '\0';
    const char *fields = strrchr(text, ')'); /* PID (NAME) STATE PARENT ... */
    const bool whole = fields && strlen(fields) > strlen(") S ");
    *parent = whole ? (int)strtol(fields + strlen(") S "), NULL, 10) : 0;
    return (char)(whole ? fields[2] : 0);
}

char mfl_process_state(int process) {
    int parent;
    return read_stat(process, &parent);
}

static bool descends_from(int process, int ancestor) {
    while (process > 0 && process != ancestor)
        (void)read_stat(process, &process);
    return process == ancestor;
}

/* ---- Boards ---- */

static mfl_status visit_once(tour *all, int descriptor) {
    struct stat file;
    if (fstat(descriptor, &file) != 0 || file.st_uid != geteuid())
        return MFL_OK;
    for (size_t i = 0; i < all->seen_count; i++)
        if (all->seen[i] == file.st_ino)
            return MFL_OK;
    ino_t *more = realloc(all->seen, (all->seen_count + 1) * sizeof *more);
    if (!more)
        return mfl_fail(MFL_NO_MEMORY, "listing meshes");
    all->seen = more;
    all->seen[all->seen_count++] = file.st_ino;

    int size = MFL_MAX_RANKS;
    while (size > 0 && mfl_board_bytes(size) != (size_t)file.st_size)
        size--;
    if (size == 0) /* another version's */
        return MFL_OK;
    void *board = mmap(NULL, file.st_size, PROT_READ, MAP_SHARED, descriptor, 0);
    if (board == MAP_FAILED)
        return mfl_fail_errno("mapping a mesh's board");
    const mfl_status status = all->visit(board, size, all->context);
    munmap(board, file.st_size);
    return status;
}

static bool is_board(int folder, const char *name) {
    static const char wanted[] = "/memfd:meshfold-board";
    char target[sizeof wanted - 1];
    return readlinkat(folder, name, target, sizeof target) == sizeof target &&
           memcmp(target, wanted, sizeof target) == 0;
}

/* What cannot be opened has ended meanwhile, or is not ours to see. */
static mfl_status visit_process(tour *all, int process) {
    char path[sizeof "/proc/-2147483648/fd"];
    snprintf(path, sizeof path, "/proc/%d/fd", process);
    struct stat owner;
    DIR *folder = stat(path, &owner) == 0 && owner.st_uid == geteuid() ? opendir(path) : NULL;
    if (!folder)
        return MFL_OK;
    mfl_status status = MFL_OK;
    for (const struct dirent *entry; status == MFL_OK && (entry = readdir(folder));) {
        if (!is_board(dirfd(folder), entry->d_name))
            continue;
        int descriptor = openat(dirfd(folder), entry->d_name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        status = descriptor < 0 ? MFL_OK : visit_once(all, descriptor);
        mfl_close(&descriptor);
    }
    closedir(folder);
    return status;
}

mfl_status mfl_boards_visit(int process, mfl_board_visitor *visit, void *context) {
    DIR *processes = opendir("/proc");
    if (!processes)
        return mfl_fail_errno("reading /proc");
    tour all = {.visit = visit, .context = context};
    mfl_status status = MFL_OK;
    for (const struct dirent *entry; status == MFL_OK && (entry = readdir(processes));) {
        const int candidate = (int)strtol(entry->d_name, NULL, 10);
        if (candidate > 0 && (!process || descends_from(candidate, process)))
            status = visit_process(&all, candidate);
    }
    closedir(processes);
    free(all.seen);
    return status;
}
