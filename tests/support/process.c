#include "support/process.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_LENGTH = 1024, MAX_FILES = 4096 };

int count_entries(const char *directory, const char *pattern) {
    DIR *listing = opendir(directory);
    if (!listing)
        return 0;
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));)
        count += fnmatch(pattern, entry->d_name, FNM_PERIOD) == 0;
    closedir(listing);
    return count;
}

/* Reads on to the next line that matches. Closes the file, which may be NULL, at its end. */
static char *next_match(FILE *file, const char *pattern, char line[LINE_LENGTH]) {
    while (file && fgets(line, LINE_LENGTH, file))
        if (fnmatch(pattern, line, 0) == 0)
            return line;
    if (file)
        fclose(file);
    return NULL;
}

int count_mappings(const char *pattern) {
    char line[LINE_LENGTH];
    int count = 0;
    for (FILE *maps = fopen("/proc/self/maps", "r"); next_match(maps, pattern, line);)
        count++;
    return count;
}

size_t mapped_library_memory(void) {
    struct {
        size_t inode, extent;
    } files[MAX_FILES] = {0};
    size_t total = 0;
    char line[LINE_LENGTH];
    for (FILE *maps = fopen("/proc/self/maps", "r"); next_match(maps, "*memfd:meshfold-*", line);) {
        /* begin-end permissions offset device inode name */
        char *rest = line;
        const size_t begin = strtoull(rest, &rest, 16);
        const size_t end = strtoull(rest + 1, &rest, 16);
        const size_t extent = strtoull(strchr(rest + 1, ' '), &rest, 16) + end - begin;
        const size_t inode = strtoull(strchr(rest + 1, ' '), NULL, 10);

        size_t i = 0;
        while (i < MAX_FILES - 1 && files[i].extent && files[i].inode != inode)
            i++;
        files[i].inode = inode;
        if (extent > files[i].extent) {
            total += extent - files[i].extent;
            files[i].extent = extent;
        }
    }
    return total;
}
