/* The SHA-256 engine for plain vector arithmetic: each vector holds one word of many hashes. */
#include <limits.h>

#include "../sha256_jobs.h"

typedef uint32_t word __attribute__((vector_size(LS_VECTOR_BYTES)));
#include "../sha256_rounds.h"

#define LANES (LS_VECTOR_BYTES / 4)

typedef struct {
    word block[16], value[8];
    ls_sha256_job *jobs[LANES]; /* NULL for an idle lane */
    unsigned steps_left[LANES];
} lane_set;

/* Where a block's words have the value and the step. A value may straddle nine words. */
typedef struct {
    unsigned value_word, value_shift, step_word;
    uint32_t value_masks[9], step_one;
} block_layout;

LS_INLINE void load_lane(word *words, size_t lane, const uint8_t *bytes, int count) {
    LS_UNROLLED
    for (int i = 0; i < count; i++)
        words[i][lane] = load_word(bytes + 4 * i);
}

LS_INLINE void store_lane(uint8_t *bytes, const word *words, size_t lane) {
    LS_UNROLLED
    for (int i = 0; i < 8; i++)
        store_word(bytes + 4 * i, words[i][lane]);
}

static block_layout lay_out(const ls_sha256_step *shape) {
    unsigned offset = ls_sha256_value_offset(shape);
    uint8_t mask[9 * 4] = {0};
    block_layout layout = {.value_word = offset / 4,
                           .value_shift = offset % 4 * 8,
                           .step_word = (offset - 1) / 4,
                           .step_one = UINT32_C(1) << (24 - (offset - 1) % 4 * 8)};
    memset(mask + offset % 4, 0xFF, shape->value_bytes);
    for (int i = 0; i < 9; i++)
        layout.value_masks[i] = load_word(mask + 4 * i);
    return layout;
}

static void step_lanes(lane_set *lanes, const block_layout *layout) {
    word block[16], carried = {0};
    LS_UNROLLED
    for (int i = 0; i < 16; i++)
        block[i] = lanes->block[i];
    LS_UNROLLED
    for (unsigned i = 0; i < 8; i++) {
        word value = lanes->value[i];
        block[layout->value_word + i] |=
            (carried | value >> layout->value_shift) & layout->value_masks[i];
        carried = value << 1 << (31 - layout->value_shift); /* a shift by 32 is undefined */
        lanes->value[i] = (word){0} + sha256_initial[i];
    }
    block[layout->value_word + 8] |= carried & layout->value_masks[8];
    compress_words(lanes->value, block);

    word *step = &lanes->block[layout->step_word];
    *step ^= (*step ^ (*step + layout->step_one)) & (0xFF * layout->step_one);
}

/* An idle lane gets more steps than all the jobs have. */
static void start_job(lane_set *lanes, size_t lane, ls_sha256_job *job) {
    lanes->jobs[lane] = job;
    lanes->steps_left[lane] = job ? job->steps : UINT_MAX;
    if (job) {
        load_lane(lanes->block, lane, job->block, 16);
        load_lane(lanes->value, lane, job->value, 8);
    }
}

static bool finish_job(const lane_set *lanes, size_t lane) {
    if (lanes->jobs[lane])
        store_lane(lanes->jobs[lane]->value, lanes->value, lane);
    return lanes->jobs[lane] != NULL;
}

static void run_jobs(ls_sha256_job *jobs, size_t count, const ls_sha256_step *shape) {
    const block_layout layout = lay_out(shape);
    lane_set lanes = {0};
    size_t started = 0, finished = 0;
    for (unsigned taken = 0;;) {
        unsigned fewest = UINT_MAX;
        for (size_t i = 0; i < LANES; i++) {
            if ((lanes.steps_left[i] -= taken) == 0) {
                finished += finish_job(&lanes, i);
                start_job(&lanes, i, started < count ? &jobs[started++] : NULL);
            }
            fewest = lanes.steps_left[i] < fewest ? lanes.steps_left[i] : fewest;
        }
        if (finished == count)
            break;
        for (taken = 0; taken < fewest; taken++)
            step_lanes(&lanes, &layout);
    }
    ls_wipe(lanes.value, sizeof lanes.value);
}

static void compress_each(ls_hash *hashes, size_t count) {
    for (size_t first = 0; first < count; first += LANES) {
        word state[8] = {0}, block[16] = {0};
        size_t used = count - first < LANES ? count - first : LANES;
        for (size_t i = 0; i < used; i++) {
            load_lane(state, i, hashes[first + i].state, 8);
            load_lane(block, i, hashes[first + i].buffer, 16);
        }
        compress_words(state, block);
        for (size_t i = 0; i < used; i++)
            store_lane(hashes[first + i].state, state, i);
    }
}

const ls_sha256_engine LS_PART(ls_sha256_sliced) = {.run_jobs = run_jobs,
                                                    .compress_each = compress_each};
