/* Unix sockets that carry packets and descriptors between one user's processes.
 *
 * They live in the abstract namespace, so there is no file to leave behind, and so no file mode
 * either: both ends ask the kernel who the other is. Nothing here blocks, except the poll. */
#ifndef MFL_JOB_SOCKET_H
#define MFL_JOB_SOCKET_H

#include <meshfold/meshfold.h>

#include <stdint.h>

typedef enum mfl_io {
    MFL_IO_DONE,
    MFL_IO_AGAIN,  /* not yet */
    MFL_IO_CLOSED, /* nobody of this user is at the other end */
    MFL_IO_TAKEN,  /* somebody already listens at that address */
    MFL_IO_ERROR,  /* see errno */
} mfl_io;

mfl_io mfl_socket_listen(uint64_t address, int *listener);
mfl_io mfl_socket_connect(uint64_t address, int *connection);

/* Other users' connections are dropped unread. */
mfl_io mfl_socket_accept(int listener, int *connection);

/* One packet, with a descriptor or -1. A packet of another size is cut or padded with zeros. */
mfl_io mfl_socket_send(int connection, const void *data, size_t bytes, int descriptor);
mfl_io mfl_socket_receive(int connection, void *data, size_t bytes, int *descriptor);

/* Returns when `socket` is readable, or after the timeout; for -1, after the timeout. */
void mfl_socket_poll(int socket, uint64_t timeout_ns);

#endif
