#include "base/cpu.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *mfl_isa_name(mfl_isa isa) {
    static const char *const names[MFL_ISA_COUNT] = {"portable", "avx2", "avx512"};
    return names[isa];
}

bool mfl_isa_supported(mfl_isa isa) {
#if defined(__x86_64__)
    if (isa == MFL_ISA_AVX512)
        return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512vl");
    if (isa == MFL_ISA_AVX2) /* F16C is older than AVX2 and always comes with it */
        return __builtin_cpu_supports("avx2");
#endif
    return isa == MFL_ISA_PORTABLE;
}

/* Reads the first line of a file that starts with `prefix`, without its newline. */
static bool read_line(const char *path, const char *prefix, char *line, int capacity) {
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool found = false;
    while (!found && fgets(line, capacity, file))
        found = strncmp(line, prefix, strlen(prefix)) == 0;
    fclose(file);
    if (found)
        line[strcspn(line, "\n")] = '\0';
    return found;
}

/* cpu.max holds "<quota> <period>", where the quota may be "max". */
static long quota_of_group(const char *group) {
    char path[PATH_MAX + 32];
    char line[64];
    snprintf(path, sizeof path, "/sys/fs/cgroup%s/cpu.max", group);
    if (!read_line(path, "", line, sizeof line))
        return INT_MAX;
    char *rest;
    const long quota = strtol(line, &rest, 10);
    const long period = strtol(rest, NULL, 10);
    return quota > 0 && period > 0 ? (quota + period - 1) / period : INT_MAX;
}

int mfl_cpu_quota(void) {
    char line[PATH_MAX];
    long cores = INT_MAX;
    if (!read_line("/proc/self/cgroup", "0::", line, sizeof line))
        return INT_MAX;
    char *group = line + strlen("0::");
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0'; /* the group itself, then each of its ancestors */
        const long quota = quota_of_group(group);
        cores = quota < cores ? quota : cores;
    }
    return (int)cores;
}
