#include "mesh/family.h"

#include <stdlib.h>

#include "base/thread.h"
#include "job/lapse.h"

typedef struct mfl_family {
    pthread_mutex_t lock;
    int holders;                     /* its meshes, and its founder until they all exist */
    mfl_mesh *meshes[MFL_MAX_RANKS]; /* NULL once destroyed */
} mfl_family;

/* ---- Running one job for each rank, all at once ---- */

typedef mfl_status job_for(int index, const void *context);

typedef struct crew {
    job_for *job;
    const void *context;
    pthread_mutex_t lock; /* held until all threads exist, since none can finish alone */
    bool complete;
    mfl_verdict verdict;
} crew;

typedef struct worker {
    crew *crew;
    int index;
    pthread_t thread;
} worker;

static void *work(void *argument) {
    const worker *self = argument;
    crew *all = self->crew;
    mfl_thread_mark_own();
    pthread_mutex_lock(&all->lock);
    const bool complete = all->complete;
    pthread_mutex_unlock(&all->lock);
    const mfl_status status = complete ? all->job(self->index, all->context) : MFL_OK;

    pthread_mutex_lock(&all->lock);
    /* MFL_PEER_LOST is how the others see one rank's own error, which says more. */
    if (status != MFL_OK && (all->verdict.status == MFL_OK || all->verdict.status == MFL_PEER_LOST))
        mfl_verdict_record(&all->verdict, status);
    pthread_mutex_unlock(&all->lock);
    return NULL;
}

static mfl_status run_at_once(int count, job_for *job, const void *context) {
    crew all = {.job = job, .context = context, .lock = PTHREAD_MUTEX_INITIALIZER};
    worker workers[MFL_MAX_RANKS];
    int started = 0;
    int error = 0;
    pthread_mutex_lock(&all.lock);
    for (; started < count; started++) {
        workers[started] = (worker){.crew = &all, .index = started};
        error = pthread_create(&workers[started].thread, NULL, work, &workers[started]);
        if (error)
            break;
    }
    all.complete = !error;
    pthread_mutex_unlock(&all.lock);
    for (int i = 0; i < started; i++)
        pthread_join(workers[i].thread, NULL);
    if (error)
        return mfl_fail_thread(error, "for each rank");
    return all.verdict.status == MFL_OK ? MFL_OK : mfl_verdict_adopt(&all.verdict);
}

/* ---- Founding and leaving ---- */

typedef struct founding {
    mfl_shape shape;
    mfl_options options;
    mfl_family *family;
    mfl_mesh **meshes;
} founding;

static mfl_status open_rank(int rank, const void *context) {
    const founding *plan = context;
    mfl_options options = plan->options;
    options.identity.rank = rank;
    MFL_TRY(mfl_mesh_open(&plan->shape, &options, 0, NULL, &plan->meshes[rank]));
    mfl_family *family = plan->meshes[rank]->family = plan->family;
    pthread_mutex_lock(&family->lock);
    family->meshes[rank] = plan->meshes[rank];
    family->holders++;
    pthread_mutex_unlock(&family->lock);
    return MFL_OK;
}

/* With the lock held, which this releases. */
static void let_go(mfl_family *family) {
    const bool last = --family->holders == 0;
    pthread_mutex_unlock(&family->lock);
    if (last)
        free(family);
}

mfl_status mfl_mesh_create_all(const char *shape, const mfl_options *options, int size,
                               mfl_mesh **out) {
    if (!out)
        return mfl_fail(MFL_INVALID, "out is NULL");
    founding plan = {.meshes = out};
    MFL_TRY(mfl_options_resolve(options, &plan.options));
    MFL_TRY(mfl_options_set_rank(&plan.options, 0, size));
    for (int rank = 0; rank < size; rank++)
        out[rank] = NULL;
    if (plan.options.network.open)
        return mfl_fail(MFL_INVALID, "the options have a network, but one process is one node");
    MFL_TRY(mfl_shape_parse(shape, size, &plan.shape));
    MFL_TRY(mfl_identity_name_uniquely(&plan.options.identity));
    plan.family = malloc(sizeof *plan.family);
    if (!plan.family)
        return mfl_fail(MFL_NO_MEMORY, "allocating a mesh");
    *plan.family = (mfl_family){.lock = PTHREAD_MUTEX_INITIALIZER, .holders = 1};

    const mfl_status status = run_at_once(size, open_rank, &plan);
    for (int rank = 0; rank < size && status != MFL_OK; rank++) {
        mfl_mesh_destroy(out[rank]);
        out[rank] = NULL;
    }
    pthread_mutex_lock(&plan.family->lock);
    let_go(plan.family);
    return status;
}

void mfl_family_leave(mfl_mesh *mesh) {
    if (!mesh->family)
        return;
    pthread_mutex_lock(&mesh->family->lock);
    mesh->family->meshes[mesh->job->rank] = NULL;
    let_go(mesh->family);
}

/* ---- Turns ---- */

static bool is_taken(const mfl_mesh *mesh, uint64_t tag) {
    const mfl_turn *turn = mesh->turns;
    while (turn && turn->tag != tag)
        turn = turn->next;
    return turn != NULL;
}

void mfl_turn_take(mfl_mesh *mesh, mfl_turn *turn, uint64_t tag) {
    if (mesh->family) {
        pthread_mutex_lock(&mesh->family->lock);
        return;
    }
    pthread_mutex_lock(&mesh->lock);
    while (is_taken(mesh, tag))
        pthread_cond_wait(&mesh->turn_ended, &mesh->lock);
    *turn = (mfl_turn){.next = mesh->turns, .tag = tag};
    mesh->turns = turn;
    pthread_mutex_unlock(&mesh->lock);
}

void mfl_turn_end(mfl_mesh *mesh, mfl_turn *turn) {
    if (mesh->family) {
        pthread_mutex_unlock(&mesh->family->lock);
        return;
    }
    pthread_mutex_lock(&mesh->lock);
    mfl_turn **link = &mesh->turns;
    while (*link != turn)
        link = &(*link)->next;
    *link = turn->next;
    pthread_cond_broadcast(&mesh->turn_ended);
    pthread_mutex_unlock(&mesh->lock);
}

typedef struct errand {
    const mfl_family *family;
    const int *ranks;
    mfl_task *task;
    const void *context;
} errand;

static mfl_status run_errand(int index, const void *context) {
    const errand *each = context;
    return each->task(each->family->meshes[each->ranks[index]], each->context);
}

mfl_status mfl_make_together(mfl_mesh *mesh, const int *ranks, int count, mfl_task *task,
                             const void *context) {
    MFL_TRY(mfl_mesh_check(mesh));
    mfl_lapse_clear(mesh->job, MFL_OWES_LETTER);
    if (!mesh->family)
        return task(mesh, context);
    for (int i = 0; i < count; i++)
        if (!mesh->family->meshes[ranks[i]])
            return mfl_job_fail(mesh->job, mfl_fail(MFL_PEER_LOST,
                                                    "rank %d has destroyed its mesh, "
                                                    "and rank %d still needs it",
                                                    ranks[i], mesh->job->rank));
    const errand each = {mesh->family, ranks, task, context};
    return run_at_once(count, run_errand, &each);
}
