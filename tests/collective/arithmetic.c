/* Promise 3, the same bits: results worked out from the contract, at every size and position.
 * They also hold the conformance table's reference to account. */
#include "collective/scenarios.h"
#include "support/call.h"
#include "support/reference.h"

#include <fenv.h>
#include <inttypes.h>
#include <string.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

enum { RANKS = 8 };

typedef struct known_answer {
    const char *name;
    mfl_dtype dtype;
    mfl_op op;
    uint64_t first, middle, last; /* what the first rank, those between and the last hold */
    uint64_t result;
} known_answer;

#define F32_ONE 0x3F800000
#define F32_MINUS_ZERO 0x80000000
#define F32_NAN 0x7FC00000

static const known_answer answers[] = {
    {"256 and seven ones round once, to 264", MFL_BF16, MFL_SUM, 0x4380, 0x3F80, 0x3F80, 0x4384},
    {"2048 and seven ones round once, to 2056", MFL_F16, MFL_SUM, 0x6800, 0x3C00, 0x3C00, 0x6804},
    {"ones between 65504 and -65504 count", MFL_F16, MFL_SUM, 0x7BFF, 0x3C00, 0xFBFF, 0x4600},
    {"ones after 2^24 are lost", MFL_F32, MFL_SUM, 0x4B800000, F32_ONE, F32_ONE, 0x4B800000},
    {"ones before 2^24 count", MFL_F32, MFL_SUM, F32_ONE, F32_ONE, 0x4B800000, 0x4B800004},
    {"ones after 2^53 are lost", MFL_F64, MFL_SUM, 0x4340000000000000, 0x3FF0000000000000,
     0x3FF0000000000000, 0x4340000000000000},

    {"subnormals add", MFL_F32, MFL_SUM, 1, 1, 1, 8},
    {"subnormals add", MFL_F64, MFL_SUM, 1, 1, 1, 8},
    {"subnormals add", MFL_F16, MFL_SUM, 1, 1, 1, 8},
    {"subnormals add", MFL_BF16, MFL_SUM, 1, 1, 1, 8},
    {"a product becomes subnormal", MFL_F32, MFL_PROD, 0x00800000, F32_ONE, 0x3F000000, 0x00400000},
    {"subnormals compare", MFL_F32, MFL_MAX, 1, 2, 1, 2},

    {"a NaN that comes first", MFL_F32, MFL_MIN, F32_NAN, F32_ONE, F32_ONE, F32_NAN},
    {"a NaN that comes last", MFL_BF16, MFL_MAX, 0x3F80, 0x3F80, 0xFFC0, 0x7FC0},
    {"-0 is below +0", MFL_F32, MFL_MIN, 0, F32_MINUS_ZERO, 0, F32_MINUS_ZERO},
    {"+0 is above -0", MFL_F16, MFL_MAX, 0x8000, 0, 0x8000, 0},
    {"negative zeros add to -0", MFL_BF16, MFL_SUM, 0x8000, 0x8000, 0x8000, 0x8000},

    {"the mean of 65504s is finite", MFL_F16, MFL_MEAN, 0x7BFF, 0x7BFF, 0x7BFF, 0x7BFF},
    {"the mean divides last", MFL_F32, MFL_MEAN, 1, 1, 1, 1},
    {"the mean of -15 truncates to -1", MFL_I8, MFL_MEAN, 0xFF, 0xFE, 0xFE, 0xFF},
    {"the mean does not wrap", MFL_U64, MFL_MEAN, UINT64_MAX, UINT64_MAX, UINT64_MAX - 1,
     UINT64_MAX - 1},
    {"sums wrap", MFL_I32, MFL_SUM, INT32_MAX, 0, 1, 0x80000000},
    {"any byte but 0 is true", MFL_BOOL, MFL_AND, 1, 2, 0x80, 1},

    {"16 and seven ones round once, to 24", MFL_F8E4M3, MFL_SUM, 0x58, 0x38, 0x38, 0x5C},
    {"8 and seven ones round once, to 16", MFL_F8E5M2, MFL_SUM, 0x48, 0x3C, 0x3C, 0x4C},
    {"ones between 448 and -448 count", MFL_F8E4M3, MFL_SUM, 0x7E, 0x38, 0xFE, 0x4C},
    {"256 is a number", MFL_F8E4M3, MFL_SUM, 0x78, 0, 0x70, 0x7C},
    {"a sum stops at 448", MFL_F8E4M3, MFL_SUM, 0x7E, 0x7E, 0x7E, 0x7E},
    {"a sum stops at -57344", MFL_F8E5M2, MFL_SUM, 0xFB, 0xFB, 0xFB, 0xFB},
    {"a product that f32 holds stops at 57344", MFL_F8E5M2, MFL_PROD, 0x7B, 0x7B, 0x7B, 0x7B},
    {"infinity stays", MFL_F8E5M2, MFL_SUM, 0x3C, 0x3C, 0xFC, 0xFC},
    {"opposite infinities give NaN", MFL_F8E5M2, MFL_SUM, 0x7C, 0x3C, 0xFC, 0x7F},
    {"a NaN does not saturate", MFL_F8E4M3, MFL_MAX, 0x7E, 0x7E, 0xFF, 0x7F},
    {"subnormals add", MFL_F8E4M3, MFL_SUM, 1, 1, 1, 8},
    {"subnormals add", MFL_F8E5M2, MFL_SUM, 1, 1, 1, 8},
    {"half the least subnormal rounds to -0", MFL_F8E4M3, MFL_MEAN, 0x84, 0, 0, 0x80},
    {0},
};

/* It takes so many factors of 8 bits to overflow f32. */
static const known_answer answers_for_16_ranks[] = {
    {"an infinite product stops at -448", MFL_F8E4M3, MFL_PROD, 0x7E, 0x7E, 0xFE, 0xFE},
    {"an infinite product stays so", MFL_F8E5M2, MFL_PROD, 0x7B, 0x7B, 0x7B, 0x7C},
    {0},
};

/* On two nodes of four ranks. */
static const known_answer answers_across_nodes[] = {
    {"a node's ones count after 2^24", MFL_F32, MFL_SUM, 0x4B800000, F32_ONE, F32_ONE, 0x4B800002},
    {"259 and 4 round once, to 264", MFL_BF16, MFL_SUM, 0x4380, 0x3F80, 0x3F80, 0x4384},
    {"2051 and 5 are 2056", MFL_F16, MFL_SUM, 0x6800, 0x3C00, 0x4000, 0x6804},
    {"ones between 448 and -448 count", MFL_F8E4M3, MFL_SUM, 0x7E, 0x38, 0xFE, 0x4C},
    {"the mean of 65504s is finite", MFL_F16, MFL_MEAN, 0x7BFF, 0x7BFF, 0x7BFF, 0x7BFF},
    {"the mean divides last", MFL_F32, MFL_MEAN, 1, 1, 1, 1},
    {"the mean of 3 and 5 is 1", MFL_I8, MFL_MEAN, 0, 1, 2, 1},
    {"the mean does not wrap", MFL_U64, MFL_MEAN, UINT64_MAX, UINT64_MAX, UINT64_MAX - 1,
     UINT64_MAX - 1},
    {0},
};

static uint64_t input_of(const known_answer *row, int index, int ranks) {
    return index == 0 ? row->first : index == ranks - 1 ? row->last : row->middle;
}

static void fill_with(unsigned char *out, size_t count, mfl_dtype dtype, uint64_t bits) {
    const size_t bytes = count * element_size(dtype);
    element_store(out, dtype, 0, bits);
    for (size_t done = element_size(dtype); done < bytes; done *= 2)
        memcpy(out + done, out, done < bytes - done ? done : bytes - done);
}

static void answers_hold(rank *self) {
    static const size_t sizes[] = {1, 5 * KIB, 600 * KIB};
    const group all = group_by_axes(self, NULL);
    for (const known_answer *row = self->plan->argument; row->name; row++) {
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            const size_t count = sizes[i] / element_size(row->dtype) | 1;
            rank_label(self, "%s, %zu %s", row->name, count, mfl_dtype_name(row->dtype));
            buffers_reset(self);
            buffer *data = buffer_take(self, &self->private_memory, "dst", row->dtype, count, i);
            fill_with(data->host, count, row->dtype, input_of(row, self->index, self->size));
            fill_with(data->wanted, count, row->dtype, row->result);
            data->any_nan_will_do = true;
            buffers_upload(self);
            require_ok(self, outcome(self, mfl_all_reduce(all.handle, data->data, data->data, count,
                                                          row->dtype, row->op, self->stream)));
            buffers_verify(self);
        }
    }
}

static void reference_agrees(rank *self) {
    for (const known_answer *row = answers; row->name; row++) {
        uint64_t inputs[RANKS];
        for (int i = 0; i < RANKS; i++)
            inputs[i] = input_of(row, i, RANKS);
        const uint64_t got = reference_fold(inputs, NULL, RANKS, row->dtype, row->op);
        const bool both_nan =
            element_is_nan(got, row->dtype) && element_is_nan(row->result, row->dtype);
        expect(self, got == row->result || both_nan, "%s: 0x%" PRIx64, row->name, got);
    }
}

/* Element 256a + b combines a with b. Repeating them reaches the large messages' arithmetic. */
static void check_pairs(rank *self, const group *both, mfl_dtype dtype, mfl_op op, size_t repeats) {
    enum { PAIRS = 256 * 256 };
    rank_label(self, "%s of %s, %zu times", mfl_op_name(op), mfl_dtype_name(dtype), repeats);
    buffers_reset(self);
    buffer *data = buffer_take(self, &self->private_memory, "dst", dtype, repeats * PAIRS, 0);
    for (size_t i = 0; i < PAIRS; i++) {
        const uint64_t pair[2] = {i / 256, i % 256};
        data->host[i] = (unsigned char)pair[self->index];
        data->wanted[i] = (unsigned char)reference_fold(pair, NULL, 2, dtype, op);
    }
    for (size_t i = 1; i < repeats; i++) {
        memcpy(data->host + i * PAIRS, data->host, PAIRS);
        memcpy(data->wanted + i * PAIRS, data->wanted, PAIRS);
    }
    data->any_nan_will_do = true;
    buffers_upload(self);
    require_ok(self, outcome(self, mfl_all_reduce(both->handle, data->data, data->data, data->count,
                                                  dtype, op, self->stream)));
    buffers_verify(self);
}

static void every_pair_of_8_bit_floats(rank *self) {
    const group both = group_by_axes(self, NULL);
    for (mfl_dtype dtype = MFL_F8E4M3; dtype <= MFL_F8E5M2; dtype++)
        for (mfl_op op = MFL_SUM; op <= MFL_MEAN; op++) {
            check_pairs(self, &both, dtype, op, 1);
            check_pairs(self, &both, dtype, op, 25);
        }
}

static void flush_subnormals_to_zero(void) {
#if defined(__x86_64__)
    _mm_setcsr(_mm_getcsr() | 0x8040); /* flush-to-zero and denormals-are-zero */
#elif defined(__aarch64__)
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"(control | 1U << 24));
#endif
}

static bool subnormals_are_flushed(void) {
    volatile float tiny = 0x1p-140F;
    return tiny + tiny == 0;
}

/* Loading one library built with -ffast-math is enough to set these modes. */
static void answers_hold_in_any_mode(rank *self) {
    flush_subnormals_to_zero();
    fesetround(FE_UPWARD);
    require(self, subnormals_are_flushed(), "cannot set flush-to-zero");
    answers_hold(self);
    expect(self, subnormals_are_flushed() && fegetround() == FE_UPWARD,
           "the thread's floating-point modes were not restored");
}

/* With one seed, the shorter messages are the first rows of the longer ones. */
static void rows_agree_across_sizes(rank *self) {
    const group all = group_by_axes(self, NULL);
    for (size_t count = 7; count < 2 * MIB; count *= 11) {
        call_check(self, &all, &(call_case){ALL_REDUCE, MFL_BF16, count, .op = MFL_MEAN});
        call_check(self, &all,
                   &(call_case){ALL_REDUCE, MFL_BF16, count, MFL_MEAN, .memory = MESH_BUFFERS});
    }
}

const scenario arithmetic_scenarios[] = {
    {"bits/reference", reference_agrees, CPU_THREADS, 1, .origin = MESH_LEFT_TO_BODY},
    {"bits/known-answers", answers_hold, CPU_THREADS | GPU_THREADS, RANKS, answers,
     .arena_bytes = MIB},
    {"bits/f32-overflow", answers_hold, CPU_THREADS | GPU_THREADS, 16, answers_for_16_ranks,
     .arena_bytes = MIB, .max_blocks = 2},
    {"bits/across-nodes", answers_hold, CPU_THREADS, RANKS, answers_across_nodes,
     .arena_bytes = MIB, .nodes = "aaaabbbb"},
    {"bits/8-bit-pairs", every_pair_of_8_bit_floats, CPU_THREADS | GPU_THREADS, .size = 2},
    {"bits/flush-to-zero", answers_hold_in_any_mode, CPU_PROCESSES, RANKS, answers,
     .arena_bytes = MIB},
    {"bits/across-sizes", rows_agree_across_sizes, BOTH_BACK_ENDS, 5, .mesh_memory = true},
    {0},
};
