#include "traffic.h"

#include <dirent.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <stdlib.h>

uint64_t traffic_received(void) {
    DIR *descriptors = opendir("/proc/self/fd");
    if (!descriptors)
        return 0;
    uint64_t bytes = 0;
    for (const struct dirent *entry; (entry = readdir(descriptors));) {
        struct tcp_info about = {0};
        socklen_t length = sizeof about;
        const int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &about, &length) == 0)
            bytes += about.tcpi_bytes_received;
    }
    closedir(descriptors);
    return bytes;
}
