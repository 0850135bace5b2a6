/* Events as JSON. Each thread of each rank of each mesh gets a track of its own. */
#include <errno.h>
#include <inttypes.h>

#include "base/json.h"
#include "monitor/trace_events.h"
#include "monitor/trace_file.h"

/* Every character of a failure's message may take six. */
#define LONGEST_EVENT (8 * MFL_KIB)

mfl_phrase mfl_subject_describe(const mfl_subject *subject) {
    mfl_phrase phrase = mfl_describe_signature(&subject->signature);
    const size_t used = strlen(phrase.text);
    if (subject->messages > 1)
        snprintf(phrase.text, sizeof phrase.text, "batch of %d messages", subject->messages);
    else if (subject->messages == 1)
        snprintf(phrase.text + used, sizeof phrase.text - used, " %s rank %d",
                 subject->signature.kind == MFL_CALL_SEND ? "to" : "from", subject->peer);
    return phrase;
}

static void write_out(mfl_tracer *tracer) {
    const long bytes = fflush(tracer->text) == 0 ? ftell(tracer->text) : 0;
    if (bytes > 0)
        mfl_trace_file_append(tracer->buffer, bytes);
    (void)fseek(tracer->text, 0, SEEK_SET);
}

/* In microseconds, by integers: %f would follow the program's locale. */
static void print_time(const char *before, uint64_t time, FILE *text) {
    fprintf(text, "%s%" PRIu64 ".%03d", before, time / MFL_MICROSECOND,
            (int)(time % MFL_MICROSECOND));
}

static void open_event(mfl_tracer *tracer, char phase, int thread, uint64_t time) {
    if ((size_t)ftell(tracer->text) > sizeof tracer->buffer - LONGEST_EVENT)
        write_out(tracer);
    enum { THREAD_ID_BITS = 22, SERIALS = 512 };
    const int track = thread + (tracer->serial % SERIALS << THREAD_ID_BITS);
    fprintf(tracer->text, ",\n{\"ph\":\"%c\",\"pid\":%d,\"tid\":%d", phase, tracer->pid, track);
    print_time(",\"ts\":", time, tracer->text);
}

static void print_name(mfl_tracer *tracer, const char *what, int thread, const char *name) {
    open_event(tracer, 'M', thread, 0);
    fprintf(tracer->text, ",\"name\":\"%s_name\"", what);
    mfl_json_string(",\"args\":{\"name\":", name, tracer->text);
    fputs("}}", tracer->text);
}

void mfl_trace_name_process(mfl_tracer *tracer) {
    const mfl_job *job = tracer->job;
    int ranks = 0;
    for (int rank = 0; rank < job->size; rank++)
        ranks +=
            job->board->seats[rank].profile.process == job->board->seats[job->rank].profile.process;
    char name[sizeof "rank -2147483648"];
    snprintf(name, sizeof name, "rank %d", job->rank);
    print_name(tracer, "process", tracer->pid, ranks == 1 ? name : program_invocation_short_name);
}

static void name_track(mfl_tracer *tracer, int thread, bool is_worker) {
    const size_t room = MFL_COUNT_OF(tracer->named_threads);
    for (size_t i = 0; i < room; i++)
        if (tracer->named_threads[i] == thread)
            return;
    tracer->named_threads[tracer->named_count++ % room] = thread;
    char name[sizeof tracer->title + 64];
    snprintf(name, sizeof name, "rank %d%s of %s, job %s", tracer->job->rank,
             is_worker ? " (worker)" : "", tracer->title.mesh, tracer->title.job);
    print_name(tracer, "thread", thread, name);
}

static void print_subject(const mfl_trace_event *event, FILE *text) {
    const mfl_subject *subject = &event->subject;
    const mfl_kind kind = subject->signature.kind;
    mfl_json_string(",\"name\":",
                    subject->messages > 1      ? "batch"
                    : kind == MFL_CALL_REFUSED ? "refusal"
                                               : mfl_kind_name(kind),
                    text);
    mfl_json_string(",\"args\":{\"call\":", mfl_subject_describe(subject).text, text);
    mfl_json_string(",\"group\":", event->group, text);
    if (subject->number)
        fprintf(text, ",\"number\":%" PRIu64, subject->number);
    fputc('}', text);
}

static void print_outcome(const mfl_tracer *tracer, const mfl_trace_event *event, FILE *text) {
    fprintf(text, ",\"args\":{\"status\":\"%s\"", mfl_status_name(event->status));
    if (!tracer->title.has_streams) { /* there the host only queues the call */
        print_time(",\"waiting_us\":", event->waited, text);
        print_time(",\"transfer_us\":", event->length - mfl_min(event->waited, event->length),
                   text);
    }
    fputc('}', text);
}

static void print_event(mfl_tracer *tracer, const mfl_trace_event *event) {
    static const char letters[] = {[MFL_PHASE_BEGIN] = 'B',
                                   [MFL_PHASE_END] = 'E',
                                   [MFL_PHASE_WAIT] = 'X',
                                   [MFL_PHASE_POST] = 'b',
                                   [MFL_PHASE_RETIRE] = 'e'};
    FILE *text = tracer->text;
    name_track(tracer, event->thread, event->on_worker);
    open_event(tracer, letters[event->phase], event->thread, event->time);
    if (event->key)
        fprintf(text, ",\"cat\":\"posted\",\"id2\":{\"local\":\"%#" PRIxPTR "\"}", event->key);
    switch (event->phase) {
    case MFL_PHASE_BEGIN:
    case MFL_PHASE_POST: print_subject(event, text); break;
    case MFL_PHASE_END: print_outcome(tracer, event, text); break;
    case MFL_PHASE_WAIT: print_time(",\"name\":\"waiting\",\"dur\":", event->length, text); break;
    case MFL_PHASE_RETIRE: break;
    }
    fputc('}', text);
}

static void print_failure(mfl_tracer *tracer, const mfl_verdict *verdict) {
    name_track(tracer, tracer->pid, false);
    open_event(tracer, 'i', tracer->pid, mfl_now());
    fprintf(tracer->text, ",\"name\":\"%s\"", mfl_status_name(verdict->status));
    mfl_json_string(",\"args\":{\"message\":", verdict->message, tracer->text);
    fputs("}}", tracer->text);
}

void mfl_trace_flush(mfl_tracer *tracer) {
    for (size_t i = 0; i < tracer->count; i++)
        print_event(tracer, &tracer->events[i]);
    tracer->count = 0;
    const mfl_board *board = tracer->job->board;
    const uint32_t failed = atomic_load(&board->failed);
    if (failed && !tracer->told_failure)
        print_failure(tracer, &board->seats[failed - 1].verdict);
    tracer->told_failure = failed;
    write_out(tracer);
}
