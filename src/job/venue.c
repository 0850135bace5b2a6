#include "job/venue.h"

#include <stdio.h>

#include "job/segment.h"
#include "job/socket.h"

mfl_venue mfl_venue_of(const char *name, uint64_t attempt, int rank, int size,
                       const uint8_t *nodes) {
    mfl_venue venue = {.name = name, .address = mfl_hash(0, attempt), .rank = rank, .host = rank};
    for (const char *letter = name; *letter; letter++)
        venue.address = mfl_hash(venue.address, (unsigned char)*letter);
    int neighbours = 0;
    for (int peer = 0; peer < size; peer++) {
        if (peer == rank || (nodes && nodes[peer] != nodes[rank]))
            continue;
        neighbours++;
        venue.host = peer < venue.host ? peer : venue.host;
    }
    venue.untold = venue.host == rank ? neighbours : 1;
    return venue;
}

mfl_verdict mfl_regrets_of(int rank, mfl_status status) {
    mfl_verdict regrets = {.status = MFL_PEER_LOST};
    snprintf(regrets.message, sizeof regrets.message, "rank %d gave up with %s: %s", rank,
             mfl_status_name(status), mfl_last_error());
    return regrets;
}

static bool pause_before(uint64_t closing_time) {
    mfl_socket_poll(-1, MFL_MILLISECOND);
    return mfl_now() < closing_time;
}

/* Guests for whose connections there is no descriptor find the host gone when the door closes. */
static void tell_guests(mfl_venue *venue, const mfl_verdict *regrets, uint64_t closing_time) {
    int door;
    if (mfl_socket_listen(venue->address, &door) != MFL_IO_DONE)
        return;
    do {
        int connection;
        while (venue->untold > 0 && mfl_socket_accept(door, &connection) == MFL_IO_DONE) {
            (void)mfl_socket_send(connection, regrets, sizeof *regrets, -1);
            mfl_close(&connection);
            venue->untold--;
        }
    } while (venue->untold > 0 && pause_before(closing_time));
    mfl_close(&door);
}

static void tell_host(const mfl_venue *venue, const mfl_verdict *regrets, uint64_t closing_time) {
    int connection;
    mfl_io io;
    while ((io = mfl_socket_connect(venue->address, &connection)) != MFL_IO_DONE)
        if (io == MFL_IO_ERROR || !pause_before(closing_time))
            return;
    mfl_hello hello = {.protocol = MFL_PROTOCOL, .rank = venue->rank, .regrets = *regrets};
    snprintf(hello.job, sizeof hello.job, "%s", venue->name);
    (void)mfl_socket_send(connection, &hello, sizeof hello, -1);
    mfl_close(&connection);
}

void mfl_venue_send_regrets(mfl_venue *venue, const mfl_verdict *regrets) {
    if (venue->untold == 0)
        return;
    const uint64_t closing_time = mfl_now() + MFL_LINGER_TIME;
    if (venue->rank == venue->host)
        tell_guests(venue, regrets, closing_time);
    else
        tell_host(venue, regrets, closing_time);
}
