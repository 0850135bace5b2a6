#include "stress/usage.h"

#include "support/process.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static size_t resident_bytes(void) {
    char pages[128] = "0 0"; /* mapped, resident, ... */
    FILE *file = fopen("/proc/self/statm", "r");
    if (file) {
        pages[fread(pages, 1, sizeof pages - 1, file)] = 0;
        fclose(file);
    }
    return strtoull(strchr(pages, ' '), NULL, 10) * sysconf(_SC_PAGESIZE);
}

usage usage_now(const rank *self) {
    const struct mallinfo2 heap = mallinfo2();
    return (usage){.resident = resident_bytes(),
                   .heap = heap.uordblks + heap.hblkhd,
                   .device = self->device->memory_in_use(),
                   .descriptors = count_entries("/proc/self/fd", "*")};
}

void usage_print_heading(const rank *self) {
    printf("%10s %8s %13s %9s %11s %12s\n", "calls", "seconds", "resident KiB", "heap KiB",
           on_gpu(self) ? "device KiB" : "shared KiB", "descriptors");
}

void usage_print(usage now, long calls, double seconds) {
    printf("%10ld %8.1f %13zu %9zu %11zu %12d\n", calls, seconds, now.resident / KIB,
           now.heap / KIB, now.device / KIB, now.descriptors);
}

/* The slack is for malloc's caches and the CUDA driver's pools. */
void usage_expect_flat(rank *self, usage first, usage now) {
    const size_t heap_slack = on_gpu(self) ? 16 * MIB : MIB;
    const size_t device_slack = on_gpu(self) ? 16 * MIB : 0;
    expect(self, now.heap <= first.heap + heap_slack, "the heap grew from %zu to %zu bytes",
           first.heap, now.heap);
    expect(self, now.device <= first.device + device_slack,
           "shared or device memory grew from %zu to %zu bytes", first.device, now.device);
    expect(self, now.descriptors <= first.descriptors, "descriptors went from %d to %d",
           first.descriptors, now.descriptors);
}
