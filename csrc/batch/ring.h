/* The inside of a batch: a ring of files, each at some stage. The lock guards the stages and the
 * counts; the rest of a file belongs to whoever its stage names. */
#ifndef LC_BATCH_RING_H
#define LC_BATCH_RING_H

#include <pthread.h>

#include "batch/batch.h"

typedef enum {
    /* For a thread to take, and while one has it. */
    LC_TO_READ,
    LC_TO_DECODE,
    LC_TO_DECODE_ON_GPU,
    LC_TO_WRITE,
    LC_TAKEN,
    /* For the engine's thread. */
    LC_NEEDS_ROOM,
    LC_DECODED,
    LC_FINISHED,
} lc_stage;

typedef struct {
    lc_stage stage;
    char *input, *output;
    lc_bytes bytes; /* the input's, until it is decoded */
    lc_header header;
    const lc_format *format; /* the output's */
    lc_node *node;           /* keeps `pixels` alive; threads never touch it */
    lc_pixels pixels;        /* the input's, and after its turn the output's */
    bool on_gpu;             /* whether those are, or are to be, on the card */
    bool is_output;
    bool reported;  /* as LC_SHORT_OF_MEMORY */
    lc_fence fence; /* after which the card's queued work has done with them */
    lc_error err;
} lc_batch_file;

struct lc_batch {
    lc_engine *engine;
    lc_device *device;
    lc_jpeg *jpeg;
    int quality, capacity;
    bool trace;
    unsigned forks;

    /* Inputs' pixels may fill the budget, outputs' half as much, and files' bytes a quarter. */
    size_t budget, file_limit, file_bytes, pixel_bytes[2];

    pthread_mutex_t lock;
    pthread_cond_t for_workers, for_decoders, for_engine;
    bool stopping;
    int thread_count;
    pthread_t threads[2 * LC_MAX_THREADS];
    lc_batch_times times;

    size_t oldest, turn, roomless, end; /* numbers of files, in ascending order */
    lc_batch_file files[];
};

static inline lc_batch_file *lc_batch_at(lc_batch *batch, size_t number)
{
    return &batch->files[number % batch->capacity];
}

/* Moves a file on, and wakes whoever is to take it. The caller holds the lock. */
void lc_batch_pass(lc_batch *batch, lc_batch_file *file, lc_stage stage);

lc_status lc_batch_start_threads(lc_batch *batch, int jobs, lc_error *err);
void lc_batch_stop_threads(lc_batch *batch);

#endif
