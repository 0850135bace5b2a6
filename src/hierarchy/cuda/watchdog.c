#include "hierarchy/cuda/watchdog.h"

#include <stdlib.h>

#include "base/thread.h"
#include "job/hearsay.h"
#include "job/lapse.h"
#include "job/lookout.h"
#include "job/obituary.h"
#include "job/remote.h"
#include "transport/cuda/port.h"

typedef struct watchdog {
    pthread_t thread;
    _Atomic bool stopping;
    pthread_mutex_t lock;
    mfl_wire *wires;
} watchdog;

mfl_status mfl_watchdog_check(mfl_hierarchy_port *port) {
    MFL_TRY(mfl_cuda_check(port->node_port));
    mfl_remote_listen(port->job);
    return mfl_job_check(port->job);
}

static void *patrol(void *context) {
    mfl_hierarchy_port *port = context;
    watchdog *self = port->state;
    mfl_lookout lookout = {0};
    mfl_thread_mark_own();
    while (!self->stopping) {
        const bool failed = mfl_watchdog_check(port) != MFL_OK;
        const uint64_t now = mfl_now();
        if (!failed) {
            mfl_obituaries_publish(port->job);
            mfl_lookout_pass_on_pulses(&lookout, port->job, now);
            mfl_hearsay_exchange(port->job, now);
            (void)mfl_lapse_review(port->job, now);
        }
        pthread_mutex_lock(&self->lock);
        for (mfl_wire *wire = self->wires; wire; wire = wire->next)
            failed ? mfl_wire_halt(wire) : mfl_wire_inspect(wire, now);
        pthread_mutex_unlock(&self->lock);
        if (failed) /* the verdict may still be on its way out */
            mfl_remote_listen(port->job);
        mfl_sleep(MFL_REVIEW_INTERVAL);
    }
    return NULL;
}

mfl_status mfl_watchdog_start(mfl_hierarchy_port *port) {
    watchdog *self = malloc(sizeof *self);
    if (!self)
        return mfl_fail(MFL_NO_MEMORY, "allocating the watchdog");
    *self = (watchdog){.lock = PTHREAD_MUTEX_INITIALIZER};
    port->state = self;
    const int error = mfl_thread_start(&self->thread, "meshfold-nodes", patrol, port);
    if (!error)
        return MFL_OK;
    port->state = NULL;
    free(self);
    return mfl_fail_thread(error, "to watch the other nodes");
}

void mfl_watchdog_stop(mfl_hierarchy_port *port) {
    watchdog *self = port->state;
    self->stopping = true;
    pthread_join(self->thread, NULL);
    free(self);
}

void mfl_watchdog_watch(mfl_hierarchy_port *port, mfl_wire *wire) {
    watchdog *self = port->state;
    pthread_mutex_lock(&self->lock);
    wire->next = self->wires;
    self->wires = wire;
    pthread_mutex_unlock(&self->lock);
}

void mfl_watchdog_forget(mfl_hierarchy_port *port, const mfl_wire *wire) {
    watchdog *self = port->state;
    pthread_mutex_lock(&self->lock);
    mfl_wire **link = &self->wires;
    while (*link && *link != wire)
        link = &(*link)->next;
    if (*link)
        *link = wire->next;
    pthread_mutex_unlock(&self->lock);
}
