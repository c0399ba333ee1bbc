/* Files in, files out. Threads read, decode, encode and write; the engine's thread, which alone
 * calls these functions, takes each image in turn and says what to save. Files come to their turn,
 * and are reported, in the order in which they were added. */
#ifndef LC_BATCH_BATCH_H
#define LC_BATCH_BATCH_H

#include "ops/files.h"

typedef struct lc_batch lc_batch;

enum {
    LC_READING,
    LC_CHECKING,
    LC_DECODING,
    LC_GPU_DECODING,
    LC_ENCODING,
    LC_GPU_ENCODING,
    LC_WRITING,
    LC_WAITING,
    LC_ACTIVITIES
};

/* Seconds are summed over threads. LC_WAITING is the engine's thread's. */
typedef struct {
    double seconds[LC_ACTIVITIES];
    size_t files[LC_ACTIVITIES];
} lc_batch_times;

typedef enum {
    LC_NO_NEWS,
    LC_IMAGE_READY,     /* answer with lc_batch_image, and then lc_batch_save or lc_batch_drop */
    LC_FILE_DONE,       /* the oldest has left the batch; the error has its status and message */
    LC_SHORT_OF_MEMORY, /* free what can be freed; if the file still does not fit, it fails */
} lc_batch_news;

/* Images go to `device`. `jpeg` is its codec, or NULL for the CPU's. */
lc_status lc_batch_open(lc_engine *engine, lc_device *device, lc_jpeg *jpeg, int jobs, int quality,
                        lc_batch **out, lc_error *err);

/* Stops the threads once their present steps are over, and frees everything. */
lc_batch_times lc_batch_close(lc_batch *batch);

/* How many files may be in the batch at once. */
int lc_batch_capacity(const lc_batch *batch);
lc_status lc_batch_add(lc_batch *batch, const char *input, const char *output, lc_error *err);

/* Gives up after a tenth of a second, so that the caller can notice an interrupt. `number` counts
 * the files that were added before the one in question. */
lc_batch_news lc_batch_wait(lc_batch *batch, size_t *number, lc_error *err);

lc_node *lc_batch_image(lc_batch *batch, lc_call *call);
lc_status lc_batch_save(lc_batch *batch, lc_call *call, lc_node *image);
void lc_batch_drop(lc_batch *batch);

#endif
