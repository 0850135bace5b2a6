#include "transport/mpi/plugin/standing.h"

#include <pthread.h>
#include <stdlib.h>

enum { LOOKS_AFTER_CANCELLING = 16 };

struct mfl_standing {
    mfl_standing *next;
    int peers;
    MPI_Request requests[]; /* by peer */
};

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static mfl_standing *list;

mfl_standing *mfl_standing_create(int peers) {
    mfl_standing *standing = malloc(sizeof *standing + peers * sizeof(MPI_Request));
    if (!standing)
        return NULL;
    standing->peers = peers;
    for (int peer = 0; peer < peers; peer++)
        standing->requests[peer] = MPI_REQUEST_NULL;
    pthread_mutex_lock(&list_lock);
    standing->next = list;
    list = standing;
    pthread_mutex_unlock(&list_lock);
    return standing;
}

void mfl_standing_destroy(mfl_standing *standing) {
    pthread_mutex_lock(&list_lock);
    mfl_standing **link = &list;
    while (*link != standing)
        link = &(*link)->next;
    *link = standing->next;
    pthread_mutex_unlock(&list_lock);
    free(standing);
}

void mfl_standing_add(mfl_standing *standing, int peer, MPI_Request request) {
    standing->requests[peer] = request;
}

void mfl_standing_remove(mfl_standing *standing, MPI_Request request) {
    for (int peer = 0; peer < standing->peers; peer++)
        if (standing->requests[peer] == request)
            standing->requests[peer] = MPI_REQUEST_NULL;
}

void mfl_standing_cancel_all(void) {
    pthread_mutex_lock(&list_lock);
    for (const mfl_standing *each = list; each; each = each->next)
        for (int peer = 0; peer < each->peers; peer++)
            if (each->requests[peer] != MPI_REQUEST_NULL)
                (void)mfl_cancel_request(each->requests[peer]);
    pthread_mutex_unlock(&list_lock);
}

bool mfl_cancel_request(MPI_Request request) {
    int complete = false, code = MPI_Cancel(&request);
    for (int look = 0; look < LOOKS_AFTER_CANCELLING && code == MPI_SUCCESS && !complete; look++)
        code = MPI_Test(&request, &complete, MPI_STATUS_IGNORE);
    if (code == MPI_SUCCESS && !complete)
        MPI_Request_free(&request);
    return complete;
}
