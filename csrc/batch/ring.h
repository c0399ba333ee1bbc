/* The inside of a batch: a ring buffer of files, each in one of these states.
 *
 *     TO_READ -> TO_ALLOCATE -> TO_DECODE or TO_DECODE_ON_GPU -> DECODED -> TO_WRITE -> FINISHED
 *                     ^                            |
 *                     +----------------------------+  if the card does not decode the file
 *
 * A file that fails or is dropped goes straight to FINISHED. The batch's lock guards the states and
 * the counts. The rest of a file needs no lock: only the thread that its state names uses it. */
#ifndef LC_BATCH_RING_H
#define LC_BATCH_RING_H

#include <pthread.h>

#include "batch/batch.h"
#include "ops/io/decoding.h"
#include "ops/io/encoding.h"

typedef enum {
    /* Waiting for one of the batch's own threads. */
    LC_TO_READ,
    LC_TO_DECODE,
    LC_TO_DECODE_ON_GPU,
    LC_TO_WRITE,
    /* One of those threads is working on the file. */
    LC_TAKEN,
    /* Waiting for the engine's thread, which alone may allocate and release nodes. */
    LC_TO_ALLOCATE,
    LC_DECODED,
    LC_FINISHED,
} lc_file_state;

typedef struct {
    lc_file_state state;
    char *input, *output; /* paths */
    lc_bytes bytes;       /* the input file, until it is decoded */
    lc_decoding decoding;
    lc_encoding encoding;
    lc_node *node;   /* holds the input's pixels, and after lc_batch_save the output's */
    bool has_output; /* which of the two `node` holds */
    bool reported;   /* LC_SHORT_OF_MEMORY has been returned for this file */
    lc_fence *fence; /* once the card passes it, no queued work uses the pixels of `node` */
    lc_error err;
} lc_batch_file;

struct lc_batch {
    lc_engine *engine;
    lc_device *device;
    lc_jpeg *jpeg;
    int quality, capacity;
    bool trace;
    unsigned forks;    /* lc_fork_count() when the threads were started */
    size_t file_limit; /* the largest input file, in bytes */

    /* Bytes. Inputs' pixels may fill the budget, outputs' half as much, and files a quarter. */
    size_t budget, file_bytes;
    size_t pixel_bytes[2]; /* indexed by `has_output` */

    pthread_mutex_t lock;
    /* What each kind of thread waits on. */
    pthread_cond_t for_workers, for_gpu_decoders, for_engine;
    bool stopping;
    int thread_count;
    pthread_t threads[2 * LC_MAX_THREADS];
    lc_batch_times times;

    /* Files are numbered from 0 as they are added, and the ring holds oldest to end - 1.
     *
     *     oldest              current                first_unallocated       end
     *       | being written    | being decoded        | being read            |
     *       | or finished      | or decoded           | or waiting for memory |
     */
    size_t oldest, current, first_unallocated, end;
    lc_batch_file files[];
};

static inline lc_batch_file *lc_batch_at(lc_batch *batch, size_t number)
{
    return &batch->files[number % batch->capacity];
}

/* Changes a file's state, and wakes a thread that can take it on. The caller holds the lock. */
void lc_batch_set_state(lc_batch *batch, lc_batch_file *file, lc_file_state state);

lc_status lc_batch_start_threads(lc_batch *batch, int jobs, lc_error *err);
void lc_batch_stop_threads(lc_batch *batch);

#endif
