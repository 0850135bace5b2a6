/* Hostile surroundings in which a mesh must simply work, or say why it cannot. */
#include "faults/matrix.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void check_every_call(rank *self) {
    const group all = group_by_axes(self, NULL);
    for (call_kind kind = 0; kind < CALL_KIND_COUNT; kind++)
        for (placement memory = PRIVATE_BUFFERS; memory <= MESH_BUFFERS; memory++)
            call_check(self, &all, &(call_case){kind, MFL_F32, 50000, .memory = memory});
}

static bool child_succeeds(pid_t child) {
    int status = 0;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static bool write_file(const char *folder, const char *name, const char *text, int flags) {
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    const int file = open(path, O_WRONLY | O_CLOEXEC | flags, 0600);
    const bool written = file >= 0 && write(file, text, strlen(text)) > 0;
    if (file >= 0)
        close(file);
    return written;
}

/* ---- A full /dev/shm ---- */

/* The calling thread gets a /dev/shm of one page, which nobody else sees. */
static bool mount_own_shm(void) {
    return unshare(CLONE_NEWNS) == 0 &&
           mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL) == 0 &&
           mount("none", "/dev/shm", "tmpfs", 0, "size=1") == 0;
}

static const char *needs_mount_namespace(void) {
    const pid_t child = fork();
    if (child == 0)
        _exit(!mount_own_shm());
    return child_succeeds(child) ? NULL : "may not make a mount namespace";
}

static void shm_is_full(rank *self) {
    require(self, mount_own_shm(), "cannot mount: %s", strerror(errno));
    require(self,
            write_file("/dev/shm", "litter", "x", O_CREAT) &&
                !write_file("/dev/shm", "more", "x", O_CREAT),
            "/dev/shm is not full");
    rank_renew_mesh(self);
    check_every_call(self);
}

/* ---- A CPU quota ---- */

/* The control group that the program is in, and one below it that gets a single core's time. */
static char own_cgroup[PATH_MAX], rationed_cgroup[PATH_MAX + 32];

static bool make_cgroup(const char *mount_point, const char *entry, const char *file,
                        const char *quota) {
    char line[PATH_MAX / 2];
    const char *found = NULL;
    FILE *list = fopen("/proc/self/cgroup", "r");
    while (list && !found && fgets(line, sizeof line, list))
        found = strstr(line, entry);
    if (list)
        fclose(list);
    if (!found)
        return false;
    found += strlen(entry);
    snprintf(own_cgroup, sizeof own_cgroup, "%s%.*s", mount_point, (int)strcspn(found, "\n"),
             found);
    snprintf(rationed_cgroup, sizeof rationed_cgroup, "%s/meshfold-test-%d", own_cgroup, getpid());
    if (mkdir(rationed_cgroup, 0700) != 0)
        return false;
    const bool limited = write_file(rationed_cgroup, file, quota, 0);
    if (!limited)
        rmdir(rationed_cgroup);
    return limited;
}

static const char *needs_quota(void) {
    return make_cgroup("/sys/fs/cgroup/cpu", ":cpu:", "cpu.cfs_quota_us", "100000") ||
                   make_cgroup("/sys/fs/cgroup", "0::", "cpu.max", "100000 100000")
               ? NULL
               : "may not make a control group with a CPU quota";
}

/* Ranks that spun away their quota would not finish before the scenario's deadline. */
static void quota_is_short(rank *self) {
    expect(self, write_file(rationed_cgroup, "cgroup.procs", "0", 0), "cannot enter the group");
    rank_renew_mesh(self);
    const group all = group_by_axes(self, NULL);
    for (int step = 0; step < 5000; step++) {
        int sum = step + self->index;
        if (!expect_ok(self, mfl_all_reduce(all.handle, &sum, &sum, 1, MFL_I32, MFL_SUM, NULL)))
            break;
        expect(self, sum == 8 * step + 28, "step %d gave %d", step, sum);
    }
    expect(self, write_file(own_cgroup, "cgroup.procs", "0", 0), "cannot leave the group");
    rank_meet(self);
    if (self->index == 0)
        expect(self, rmdir(rationed_cgroup) == 0, "cannot remove %s", rationed_cgroup);
}

/* ---- A forked child ---- */

/* As a data loader's does when its exit handlers run, it destroys what it has inherited. */
static void child_tidies_up(rank *self) {
    check_every_call(self);
    const pid_t child = fork();
    if (child == 0) {
        mfl_mesh_destroy(self->mesh);
        _exit(EXIT_SUCCESS);
    }
    expect(self, child_succeeds(child), "the child has failed");
    const group backward = group_by_list(self, (const int[]){2, 1, 0}, 3);
    if (self->index == 0)
        sleep_seconds(0.05); /* long enough for the others to look for lost peers */
    call_check(self, &backward, &(call_case){ALL_REDUCE, MFL_F32, .count = 8});
    check_every_call(self);
}

/* ---- No room for threads ---- */

static void ask_for_stacks_of(rank *self, size_t bytes) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, bytes);
    require(self, pthread_setattr_default_np(&attributes) == 0, "cannot set the size of stacks");
    pthread_attr_destroy(&attributes);
}

static void threads_cannot_start(rank *self) {
    mfl_options *options = rank_options(self);
    mfl_mesh *meshes[2];
    ask_for_stacks_of(self, (size_t)1 << 60);
    expect_error(self, mfl_mesh_create_all(NULL, options, 2, meshes), MFL_NO_MEMORY,
                 "no room for a thread");
    expect(self, !meshes[0] && !meshes[1], "a failed call gave a mesh");
    ask_for_stacks_of(self, 8 * MIB);
    expect_ok(self, mfl_mesh_create_all(NULL, options, 2, meshes));
    mfl_mesh_destroy(meshes[0]);
    mfl_mesh_destroy(meshes[1]);
    mfl_options_destroy(options);
}

const scenario surroundings_scenarios[] = {
    {"surroundings/full-dev-shm", shm_is_full, CPU_PROCESSES, 3, .mesh_memory = true,
     .origin = MESH_LEFT_TO_BODY, .obstacle = needs_mount_namespace},
    {"surroundings/cpu-quota", quota_is_short, CPU_PROCESSES, 8, .origin = MESH_LEFT_TO_BODY,
     .obstacle = needs_quota},
    {"surroundings/forked-child", child_tidies_up, CPU_PROCESSES, 3, .mesh_memory = true},
    {"surroundings/no-room-for-threads", threads_cannot_start, CPU_PROCESSES, 1,
     .origin = MESH_LEFT_TO_BODY},
    {0},
};
