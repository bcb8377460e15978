#include "sha256_jobs.h"

#define JOBS_AT_ONCE 32

void ls_sha256_job_block(uint8_t *block, const ls_sha256_step *shape) {
    unsigned length = ls_sha256_value_offset(shape) + shape->value_bytes;
    memset(block, 0, LS_SHA256_BLOCK);
    memcpy(block, shape->head, shape->head_bytes);
    block[length] = 0x80;
    ls_put(block + LS_SHA256_BLOCK - 2, 8 * length, 2);
}

/* Two overlapping copies of a fixed size need no call. */
static inline void copy_value(uint8_t *out, const uint8_t *in, size_t bytes) {
    if (bytes >= 16) {
        memcpy(out, in, 16);
        memcpy(out + bytes - 16, in + bytes - 16, 16);
    } else {
        memcpy(out, in, 8);
        memcpy(out + bytes - 8, in + bytes - 8, 8);
    }
}

void ls_sha256_chains_as_jobs(const ls_sha256_engine *engine, uint8_t *values, const uint8_t *steps,
                              uint8_t count, const uint8_t *from, const ls_sha256_step *shape,
                              uint16_t first_chain) {
    ls_sha256_job jobs[JOBS_AT_ONCE];
    uint8_t block[LS_SHA256_BLOCK], *homes[JOBS_AT_ONCE];
    size_t n = shape->value_bytes;
    ls_sha256_job_block(block, shape);
    for (unsigned chain = 0; chain < count;) {
        size_t used = 0;
        for (; chain < count && used < JOBS_AT_ONCE; chain++) {
            if (steps[chain] == 0)
                continue;
            ls_sha256_job *job = &jobs[used];
            memcpy(job->block, block, sizeof block);
            ls_sha256_job_aim(job, shape, first_chain + chain, from[chain], steps[chain]);
            memset(job->value, 0, sizeof job->value);
            homes[used] = values + chain * n;
            copy_value(job->value, homes[used++], n);
        }
        engine->run_jobs(jobs, used, shape);
        for (size_t i = 0; i < used; i++)
            copy_value(homes[i], jobs[i].value, n);
        ls_wipe(jobs, used * sizeof *jobs);
    }
}
