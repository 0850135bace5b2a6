#include "measure/rig.h"

#include <stdlib.h>

#include "cli.h"
#include "measure/timer.h"

enum { TURNS = 7, SAMPLES_PER_TURN = 2048, BUFFER_ALIGNMENT = 256 };

typedef struct record {
    uint64_t samples[TURNS * SAMPLES_PER_TURN];
    size_t count;
    uint64_t wrong;
} record;

static int call_meshfold(void *group, const workload *work, const void *src, void *dst,
                         void *stream) {
    return cli_check(workload_call(work, group, src, dst, stream));
}

side meshfold_side(mfl_group *group, bool mesh_buffers) {
    return (side){mesh_buffers ? "meshfold-alloc" : "meshfold", call_meshfold, group, mesh_buffers};
}

static size_t stride_of(const workload *work) {
    const size_t units = (work->bytes + BUFFER_ALIGNMENT - 1) / BUFFER_ALIGNMENT;
    return (units ? units : 1) * BUFFER_ALIGNMENT;
}

int rig_open(rig *self, const workload *workloads, int workload_count) {
    size_t bytes = 0;
    for (int i = 0; i < workload_count; i++) {
        const size_t stride = stride_of(&workloads[i]);
        if (stride * self->timer->calls_per_sample(stride) > bytes)
            bytes = stride * self->timer->calls_per_sample(stride);
    }
    self->data = malloc(sizeof *self->data);
    if (!self->data)
        return cli_error(CLI_FAILED, "out of memory");
    pattern_init(self->data, workloads->dtype, workloads->reduction);
    CLI_TRY(gate_open(&self->gate, self->control));
    CLI_TRY(self->timer->open(self, bytes));
    if (self->mesh_buffers) {
        CLI_TRY(cli_check(mfl_mesh_alloc(self->mesh, bytes, &self->mesh_src)));
        CLI_TRY(cli_check(mfl_mesh_alloc(self->mesh, bytes, &self->mesh_dst)));
    }
    return gate_wait(&self->gate);
}

void rig_close(rig *self) {
    self->timer->close(self);
    gate_close(&self->gate);
    free(self->data);
}

/* `start` is when the sample began, by a clock that all ranks read alike. */
static int take_sample(rig *self, const trial *run, uint64_t *start, uint64_t *picoseconds) {
    const size_t last_input = run->work->src_count * self->data->element_size;
    CLI_TRY(self->timer->refill(self, run, pattern_start(++self->seed, run->work->rank),
                                (run->calls - 1) * run->stride + last_input));
    CLI_TRY(gate_line_up(&self->gate, start));
    CLI_TRY(self->timer->sample(self, run, picoseconds));
    /* Also keeps a rank that is done from loading the machine while others are being timed. */
    return gate_max(&self->gate, picoseconds);
}

static int check_last_sample(rig *self, const trial *run, record *log) {
    const size_t element = self->data->element_size;
    uint64_t wrong = 0;
    for (size_t offset = 0; offset < run->calls * run->stride; offset += run->stride) {
        const void *result;
        CLI_TRY(
            self->timer->fetch(self, run->dst + offset, run->work->dst_count * element, &result));
        wrong += pattern_count_wrong(self->data, run->work, self->seed, offset / element, result);
    }
    CLI_TRY(gate_sum(&self->gate, &wrong));
    log->wrong += wrong;
    return CLI_OK;
}

static int warm_up(rig *self, trial *run, record *log) {
    uint64_t start, picoseconds;
    if (self->timer->prepare)
        CLI_TRY(self->timer->prepare(self, run));
    CLI_TRY(take_sample(self, run, &start, &picoseconds));
    return check_last_sample(self, run, log);
}

/* Samples until `seconds` have passed. Every rank decides from the same numbers. */
static int take_turn(rig *self, const trial *run, double seconds, record *log) {
    uint64_t first_start = 0;
    for (int taken = 0; taken < SAMPLES_PER_TURN; taken++) {
        uint64_t start, picoseconds;
        CLI_TRY(take_sample(self, run, &start, &picoseconds));
        log->samples[log->count++] = picoseconds;
        if (taken == 0)
            first_start = start;
        const uint64_t end = start + picoseconds * run->calls / 1000;
        if ((double)(end - first_start) >= seconds * 1e9)
            break;
    }
    return CLI_OK;
}

static int run_trials(rig *self, trial *runs, record *logs, int count) {
    for (int i = 0; i < count; i++)
        CLI_TRY(warm_up(self, &runs[i], &logs[i]));
    for (int turn = 1; turn <= TURNS; turn++)
        for (int i = 0; i < count; i++) {
            CLI_TRY(take_turn(self, &runs[i], self->seconds / (TURNS * count), &logs[i]));
            if (turn == TURNS)
                CLI_TRY(check_last_sample(self, &runs[i], &logs[i]));
        }
    return CLI_OK;
}

static int compare_samples(const void *left, const void *right) {
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static figure summarise(record *log) {
    qsort(log->samples, log->count, sizeof *log->samples, compare_samples);
    const uint64_t median = log->samples[log->count / 2];
    return (figure){(double)median / 1e6, log->count, log->wrong};
}

int rig_measure(rig *self, const workload *work, const side *sides, int side_count,
                figure *figures) {
    record *logs = calloc(MAX_SIDES, sizeof *logs);
    if (!logs)
        return cli_error(CLI_FAILED, "out of memory");
    trial runs[MAX_SIDES];
    for (int i = 0; i < side_count; i++)
        runs[i] = (trial){
            .work = work,
            .side = &sides[i],
            .src = sides[i].mesh_buffers ? self->mesh_src : self->src,
            .dst = sides[i].mesh_buffers ? self->mesh_dst : self->dst,
            .stride = stride_of(work),
            .calls = self->timer->calls_per_sample(stride_of(work)),
        };
    const int status = run_trials(self, runs, logs, side_count);
    for (int i = 0; i < side_count; i++) {
        if (self->timer->release)
            self->timer->release(&runs[i]);
        figures[i] = summarise(&logs[i]);
    }
    free(logs);
    return status == CLI_OK ? gate_wait(&self->gate) : status;
}
