#include "job/socket.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/clock.h"
#include "job/segment.h"

typedef union descriptor_space {
    struct cmsghdr aligned;
    char bytes[CMSG_SPACE(sizeof(int))];
} descriptor_space;

static socklen_t name_of(uint64_t address, struct sockaddr_un *name) {
    *name = (struct sockaddr_un){.sun_family = AF_UNIX};
    const int length = snprintf(name->sun_path + 1, sizeof name->sun_path - 1,
                                "meshfold/%u/%016" PRIx64, (unsigned)geteuid(), address);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
}

static mfl_io from_errno(void) {
    switch (errno) {
    case EAGAIN:
    case EINTR:
    case ETOOMANYREFS: return MFL_IO_AGAIN; /* the last: too many descriptors are under way */
    case ECONNREFUSED:
    case ECONNRESET:
    case EPIPE: return MFL_IO_CLOSED;
    case EADDRINUSE: return MFL_IO_TAKEN;
    default: return MFL_IO_ERROR;
    }
}

static mfl_io give_up(int *socket, mfl_io outcome) {
    const int error = errno;
    mfl_close(socket);
    errno = error;
    return outcome;
}

static bool is_same_user(int connection) {
    struct ucred peer;
    socklen_t length = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &length) == 0 &&
           peer.uid == geteuid();
}

static int open_socket(void) {
    return socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

mfl_io mfl_socket_listen(uint64_t address, int *listener) {
    struct sockaddr_un name;
    const socklen_t length = name_of(address, &name);
    *listener = open_socket();
    if (*listener < 0 || bind(*listener, (struct sockaddr *)&name, length) != 0 ||
        listen(*listener, SOMAXCONN) != 0)
        return give_up(listener, from_errno());
    return MFL_IO_DONE;
}

mfl_io mfl_socket_connect(uint64_t address, int *connection) {
    struct sockaddr_un name;
    const socklen_t length = name_of(address, &name);
    *connection = open_socket();
    if (*connection < 0 || connect(*connection, (struct sockaddr *)&name, length) != 0)
        return give_up(connection, from_errno());
    return is_same_user(*connection) ? MFL_IO_DONE : give_up(connection, MFL_IO_CLOSED);
}

mfl_io mfl_socket_accept(int listener, int *connection) {
    *connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (*connection < 0)
        return errno == ECONNABORTED ? MFL_IO_AGAIN : from_errno();
    return is_same_user(*connection) ? MFL_IO_DONE : give_up(connection, MFL_IO_AGAIN);
}

mfl_io mfl_socket_send(int connection, const void *data, size_t bytes, int descriptor) {
    struct iovec payload = {.iov_base = (void *)data, .iov_len = bytes};
    struct msghdr packet = {.msg_iov = &payload, .msg_iovlen = 1};
    descriptor_space space = {.bytes = {0}};
    if (descriptor >= 0) {
        packet.msg_control = &space;
        packet.msg_controllen = sizeof space;
        space.aligned.cmsg_level = SOL_SOCKET;
        space.aligned.cmsg_type = SCM_RIGHTS;
        space.aligned.cmsg_len = CMSG_LEN(sizeof descriptor);
        memcpy(space.bytes + CMSG_LEN(0), &descriptor, sizeof descriptor);
    }
    return sendmsg(connection, &packet, MSG_NOSIGNAL) < 0 ? from_errno() : MFL_IO_DONE;
}

mfl_io mfl_socket_receive(int connection, void *data, size_t bytes, int *descriptor) {
    descriptor_space space;
    struct iovec payload = {.iov_base = data, .iov_len = bytes};
    struct msghdr packet = {.msg_iov = &payload,
                            .msg_iovlen = 1,
                            .msg_control = &space,
                            .msg_controllen = sizeof space};
    *descriptor = -1;
    memset(data, 0, bytes);
    ssize_t received = recvmsg(connection, &packet, MSG_CMSG_CLOEXEC);
    /* Linux looks at the queue and then at the connection, so a peer that sends and closes in
     * between seems to have only closed. It also reports first that a peer has left packets unread.
     */
    if (received == 0 || (received < 0 && errno == ECONNRESET)) {
        packet.msg_controllen = sizeof space;
        received = recvmsg(connection, &packet, MSG_CMSG_CLOEXEC);
    }
    if (received <= 0)
        return received == 0 ? MFL_IO_CLOSED : from_errno();
    if (packet.msg_flags & MSG_CTRUNC) { /* the kernel had nowhere to put the descriptor */
        errno = EMFILE;
        return MFL_IO_ERROR;
    }
    if (CMSG_FIRSTHDR(&packet))
        memcpy(descriptor, space.bytes + CMSG_LEN(0), sizeof *descriptor);
    return MFL_IO_DONE;
}

void mfl_socket_poll(int socket, uint64_t timeout_ns) {
    struct pollfd watched = {.fd = socket, .events = POLLIN};
    const struct timespec timeout = mfl_timespec(timeout_ns);
    (void)ppoll(&watched, 1, &timeout, NULL);
}
