#include "harness.h"

#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[PATH_MAX];

int harness_set_up(void **state) {
    (void)state;
    char self[PATH_MAX], command[PATH_MAX + 32];
    const char *temporary = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/meshfold-test-XXXXXX", temporary ? temporary : "/tmp");
    if (access("tests/programs", R_OK) != 0) {
        print_error("start this test from the repository's root\n");
        return -1;
    }
    if (!realpath("/proc/self/exe", self) || !mkdtemp(folder))
        return -1;
    snprintf(command, sizeof command, "%.*s/../../meshfold", (int)(strrchr(self, '/') - self),
             self);
    return setenv("MESHFOLD_COMMAND", command, 0) | setenv("SCRATCH", folder, 1) |
           setenv("MESHFOLD_TIMEOUT", "30", 0);
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *where) {
    (void)about, (void)kind, (void)where;
    return remove(path);
}

int harness_tear_down(void **state) {
    (void)state;
    return *folder ? nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) : 0;
}

const char *scratch(const char *name) {
    static char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

void write_scratch(const char *name, const void *bytes, size_t length) {
    FILE *file = fopen(scratch(name), "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, length, file), length);
    assert_int_equal(fclose(file), 0);
}

const char *meshfold_run(int status, const char *format, ...) {
    static char output[1 << 16];
    char arguments[1024], line[sizeof arguments + 64];
    va_list list;
    va_start(list, format);
    vsnprintf(arguments, sizeof arguments, format, list);
    va_end(list);
    snprintf(line, sizeof line, "\"$MESHFOLD_COMMAND\" run %s 2>&1", arguments);

    FILE *pipe =
        popen(line, "r"); // NOLINT(cert-env33-c): the shell is for patterns such as in*.npy
    assert_non_null(pipe);
    output[fread(output, 1, sizeof output - 1, pipe)] = '\0';
    const int ended = pclose(pipe);
    if (!WIFEXITED(ended) || WEXITSTATUS(ended) != status) {
        fputs(output, stderr);
        fail_msg("%s: expected exit status %d, got wait status 0x%x", arguments, status, ended);
    }
    return output;
}
