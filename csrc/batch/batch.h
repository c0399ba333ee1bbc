/* A batch takes many files through read -> decode -> the script's function -> encode -> write.
 *
 * Worker threads do all but the middle step. That one belongs to the engine's thread (the one that
 * runs Lua), which alone calls the functions here. Files are handed to it one at a time, and later
 * reported as done, in the order in which they were added. The file that it is to take next is the
 * "current" one. */
#ifndef LC_BATCH_BATCH_H
#define LC_BATCH_BATCH_H

#include "device/jpeg.h"
#include "ops/call.h"

typedef struct lc_batch lc_batch;

/* What a batch's time is spent on. */
enum {
    LC_READING,
    LC_CHECKING, /* whether a file is fit for the card's decoder */
    LC_DECODING,
    LC_GPU_DECODING,
    LC_ENCODING,
    LC_GPU_ENCODING,
    LC_WRITING,
    LC_WAITING, /* the engine's thread, in lc_batch_wait */
    LC_ACTIVITIES
};

/* For each activity: the seconds, summed over threads, and the files that went through it. */
typedef struct {
    double seconds[LC_ACTIVITIES];
    size_t files[LC_ACTIVITIES];
} lc_batch_times;

/* What lc_batch_wait has to report. */
typedef enum {
    LC_NO_EVENT,
    /* The current file is decoded. Call lc_batch_image, then lc_batch_save or lc_batch_drop. */
    LC_IMAGE_READY,
    /* The oldest file has left the batch. The error has its outcome, which may be LC_OK. */
    LC_FILE_DONE,
    /* The oldest file's pixels could not be allocated. Free what can be freed, and wait again: if
     * there is still no memory, that file fails. */
    LC_SHORT_OF_MEMORY,
} lc_batch_event;

/* Starts `jobs` workers. Images go to `device`; `jpeg` is its codec, or NULL to use the CPU's. */
lc_status lc_batch_open(lc_engine *engine, lc_device *device, lc_jpeg *jpeg, int jobs, int quality,
                        lc_batch **out, lc_error *err);

/* Lets each thread finish the step that it is on, stops them all, and frees the batch. */
lc_batch_times lc_batch_close(lc_batch *batch);

/* How many files may be in the batch at once. */
int lc_batch_capacity(const lc_batch *batch);

/* Adds a file, to be read from the path `input` and written to the path `output`. */
lc_status lc_batch_add(lc_batch *batch, const char *input, const char *output, lc_error *err);

/* Waits for an event, but at most a tenth of a second, so that the caller can notice an interrupt.
 * Sets *number to the file that the event concerns; the first file ever added is number 0. */
lc_batch_event lc_batch_wait(lc_batch *batch, size_t *number, lc_error *err);

/* The current file's image, upright and on the batch's device. */
lc_node *lc_batch_image(lc_batch *batch, lc_call *call);

/* Queues `image` to be written as the current file's output. The next file becomes current. */
lc_status lc_batch_save(lc_batch *batch, lc_call *call, lc_node *image);

/* Finishes the current file without an output. The next file becomes current. */
void lc_batch_drop(lc_batch *batch);

#endif
