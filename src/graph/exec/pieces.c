#include "graph/exec/pieces.h"

#include "base/error.h"

/* What is known of the place just before a step. */
typedef struct border {
    size_t
        launches; /* so far, with whole loops unrolled; a jump of the host's counts as too many */
    size_t loop_end; /* of the outermost whole loop that starts here, or 0 */
    bool is_target;  /* of a jump of the host's */
    int in_flight;
    size_t forks, calls;
} border;

static size_t launches_between(const border *borders, size_t first, size_t end) {
    return borders[end].launches - borders[first].launches;
}

/* Returns what the jump at step `at` adds to the launches. */
static size_t survey_jump(const mfl_jump *jump, size_t at, border *borders) {
    if (jump->kind == MFL_JUMP_COUNTED) {
        const size_t first = jump->targets[0], body = launches_between(borders, first, at);
        if (body <= MFL_MOST_PIECE / (size_t)jump->trips) {
            borders[first].loop_end = at + 1;
            return body * ((size_t)jump->trips - 1);
        }
    }
    for (size_t t = 0; t < jump->target_count; t++)
        borders[jump->targets[t]].is_target = true;
    return MFL_MOST_PIECE + 1;
}

static void survey(const mfl_plan *plan, border *borders) {
    for (size_t s = 0; s < plan->steps.count; s++) {
        const mfl_plan_step *step = &plan->steps.items[s];
        const int added = mfl_flights_added(step);
        borders[s + 1].launches =
            borders[s].launches + (step->jump ? survey_jump(step->jump, s, borders) : 1);
        borders[s + 1].in_flight = borders[s].in_flight + added;
        borders[s + 1].forks = borders[s].forks + (added > 0);
        borders[s + 1].calls = borders[s].calls + (step->call != NULL);
    }
}

/* The end of the longest piece that can start at `first`; `first` itself if none can. */
static size_t longest_piece(const mfl_plan *plan, const border *borders, size_t first,
                            bool may_fork) {
    size_t end = first;
    for (size_t at = first; at < plan->steps.count && (at == first || !borders[at].is_target);) {
        at = borders[at].loop_end ? borders[at].loop_end : at + 1;
        if (launches_between(borders, first, at) > MFL_MOST_PIECE ||
            (!may_fork && borders[at].forks > borders[first].forks))
            break;
        if (borders[at].in_flight == 0)
            end = at;
    }
    return end;
}

/* Even one collective does: issuing it takes three calls of the driver, and one for each buffer. */
static bool gains_from_a_graph(const border *borders, size_t first, size_t end) {
    return launches_between(borders, first, end) >= MFL_LEAST_PIECE ||
           borders[end].calls > borders[first].calls;
}

mfl_status mfl_plan_cut(mfl_plan *plan, bool may_fork, mfl_pieces *pieces) {
    border *borders;
    MFL_TRY(mfl_arena_new(&plan->arena, &borders, plan->steps.count + 1));
    MFL_TRY(mfl_arena_new(&plan->arena, &pieces->ends, plan->steps.count + 1));
    survey(plan, borders);
    pieces->count = 0;
    for (size_t first = 0; first < plan->steps.count && pieces->count < MFL_MOST_PIECES;) {
        const size_t end =
            borders[first].in_flight ? first : longest_piece(plan, borders, first, may_fork);
        if (gains_from_a_graph(borders, first, end)) {
            pieces->ends[first] = end;
            pieces->count++;
        }
        /* No piece starts within a whole loop, which the host then runs as it is. */
        first = end > first ? end : borders[first].loop_end ? borders[first].loop_end : first + 1;
    }
    return MFL_OK;
}
