/* The engine's side of a batch: it gives out the memory, and takes it back. */
#include <string.h>
#include <time.h>

#include "base/process.h"
#include "batch/ring.h"

#define BUDGET_FOR_A_JOB ((size_t)128 << 20)
#define BUDGET_FOR_A_GPU ((size_t)4 << 30)
enum { FILES_FOR_A_JOB = 4, GROUPS_IN_FLIGHT = 4, PATIENCE_NS = 100000000, SECOND_NS = 1000000000 };

/* Garbage images and the caller's own work need room too, hence the small shares. */
static size_t choose_budget(const lc_engine *engine, const lc_device *device, size_t wanted)
{
    size_t memory = LC_MIN(engine->cpu->memory, device->memory);
    return LC_MAX(4, LC_MIN(wanted, LC_MIN(memory / 8, engine->counters.memory_limit / 4)));
}

lc_status lc_batch_open(lc_engine *engine, lc_device *device, lc_jpeg *jpeg, int jobs, int quality,
                        lc_batch **out, lc_error *err)
{
    int capacity =
        LC_MAX(FILES_FOR_A_JOB * jobs, jpeg ? GROUPS_IN_FLIGHT * LC_JPEG_GROUP + jobs : 0);
    lc_batch *batch = calloc(1, sizeof *batch + capacity * sizeof *batch->files);
    if (!batch)
        return lc_fail_memory(err);
    *batch = (lc_batch){
        .engine = engine,
        .device = device,
        .jpeg = jpeg,
        .quality = quality,
        .capacity = capacity,
        .trace = engine->trace,
        .forks = lc_fork_count(),
        .budget = choose_budget(engine, device, jpeg ? BUDGET_FOR_A_GPU : jobs * BUDGET_FOR_A_JOB),
        .file_limit = lc_file_limit(engine, LC_USUAL_MAX_PIXELS),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .for_workers = PTHREAD_COND_INITIALIZER,
        .for_decoders = PTHREAD_COND_INITIALIZER,
        .for_engine = PTHREAD_COND_INITIALIZER};
    lc_status status = lc_batch_start_threads(batch, jobs, err);
    if (status == LC_OK)
        *out = batch;
    else
        lc_batch_close(batch);
    return status;
}

static void let_go(lc_batch *batch, lc_batch_file *file)
{
    if (file->node)
        batch->pixel_bytes[file->is_output] -= file->node->block->size;
    lc_release(file->node);
    file->node = NULL;
}

/* Takes over a reference to a node that has its block. */
static void hold(lc_batch *batch, lc_batch_file *file, lc_node *node, bool is_output)
{
    let_go(batch, file);
    file->node = node;
    file->pixels = lc_node_pixels(node);
    file->on_gpu = !node->device->is_host;
    file->is_output = is_output;
    batch->pixel_bytes[is_output] += node->block->size;
}

static void clear(lc_batch *batch, lc_batch_file *file)
{
    let_go(batch, file);
    lc_bytes_clear(&file->bytes);
    free(file->input);
    free(file->output);
    *file = (lc_batch_file){.fence = file->fence};
}

lc_batch_times lc_batch_close(lc_batch *batch)
{
    lc_batch_stop_threads(batch);
    for (int i = 0; i < batch->capacity; i++) {
        clear(batch, &batch->files[i]);
        lc_fence_free(batch->jpeg, batch->files[i].fence);
    }
    lc_batch_times times = batch->times;
    free(batch);
    return times;
}

int lc_batch_capacity(const lc_batch *batch)
{
    return batch->capacity;
}

lc_status lc_batch_add(lc_batch *batch, const char *input, const char *output, lc_error *err)
{
    if (batch->end - batch->oldest == (size_t)batch->capacity)
        return lc_fail(err, LC_ERR_ARGUMENT, "the batch is full");
    lc_batch_file *file = lc_batch_at(batch, batch->end);
    LC_TRY(lc_format_of_path(output, &file->format, err));
    if (!(file->input = strdup(input)) || !(file->output = strdup(output))) {
        clear(batch, file);
        return lc_fail_memory(err);
    }
    pthread_mutex_lock(&batch->lock);
    batch->end++;
    lc_batch_pass(batch, file, LC_TO_READ);
    pthread_mutex_unlock(&batch->lock);
    return LC_OK;
}

static lc_status allocate(lc_batch *batch, lc_batch_file *file)
{
    lc_device *device = file->on_gpu ? batch->device : batch->engine->cpu;
    lc_shape shape = file->on_gpu ? lc_stored_shape(&file->header) : file->header.shape;
    lc_node *node = lc_node_new(device, LC_STORED, shape, NULL, 0, 0);
    lc_status status = node ? lc_node_allocate(node, &file->err) : lc_fail_memory(&file->err);
    if (status == LC_OK && file->on_gpu)
        status = lc_fence_set(batch->jpeg, &file->fence, &file->err);
    if (status != LC_OK) {
        lc_release(node);
        return status;
    }
    node->op = "load";
    node->call = ++batch->engine->calls;
    hold(batch, file, node, false);
    return LC_OK;
}

/* Memory can be slow to come, so the lock is put down meanwhile. */
static lc_status give_room(lc_batch *batch, lc_batch_file *file)
{
    pthread_mutex_unlock(&batch->lock);
    let_go(batch, file);
    lc_status status = file->err.status = allocate(batch, file);
    pthread_mutex_lock(&batch->lock);
    if (status == LC_OK)
        lc_batch_pass(batch, file, file->on_gpu ? LC_TO_DECODE_ON_GPU : LC_TO_DECODE);
    return status;
}

static bool fits(const lc_batch *batch, const lc_batch_file *file)
{
    size_t held = batch->pixel_bytes[false];
    return held == 0 || held + lc_packed_size(file->header.shape) <= batch->budget;
}

/* Room is given in order, so the file whose turn it is never waits for a later one's. A file that
 * memory was refused for asks again, until it is the oldest and has said so. True if anything was
 * done. */
static bool tend(lc_batch *batch)
{
    for (size_t number = batch->oldest; number < batch->end && number <= batch->roomless;
         number++) {
        lc_batch_file *file = lc_batch_at(batch, number);
        bool is_new = number == batch->roomless;
        if (file->stage == LC_FINISHED) {
            let_go(batch, file);
            batch->roomless += is_new;
            batch->turn += number == batch->turn;
        } else if (file->stage == LC_NEEDS_ROOM && (!is_new || fits(batch, file))) {
            if (give_room(batch, file) == LC_OK) {
                batch->roomless += is_new;
                return true;
            }
            if (file->reported) {
                lc_batch_pass(batch, file, LC_FINISHED);
                return true;
            }
        }
    }
    return false;
}

static bool has_image(lc_batch *batch)
{
    return batch->turn < batch->end && lc_batch_at(batch, batch->turn)->stage == LC_DECODED;
}

static lc_batch_news find_news(lc_batch *batch, size_t *number, lc_error *err)
{
    while (tend(batch))
        continue;
    lc_batch_file *oldest = lc_batch_at(batch, batch->oldest);
    if (batch->oldest < batch->turn && oldest->stage == LC_FINISHED) {
        *number = batch->oldest++;
        *err = oldest->err;
        clear(batch, oldest);
        return LC_FILE_DONE;
    }
    if (batch->oldest < batch->end && oldest->stage == LC_NEEDS_ROOM &&
        oldest->err.status != LC_OK) {
        oldest->reported = true;
        return LC_SHORT_OF_MEMORY;
    }
    *number = batch->turn;
    return has_image(batch) && batch->pixel_bytes[true] <= batch->budget / 2 ? LC_IMAGE_READY
                                                                             : LC_NO_NEWS;
}

lc_batch_news lc_batch_wait(lc_batch *batch, size_t *number, lc_error *err)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + PATIENCE_NS) / SECOND_NS;
    until.tv_nsec = (until.tv_nsec + PATIENCE_NS) % SECOND_NS;
    pthread_mutex_lock(&batch->lock);
    lc_batch_news news;
    for (int late = 0; (news = find_news(batch, number, err)) == LC_NO_NEWS && !late;) {
        double since = lc_now();
        late = pthread_cond_timedwait(&batch->for_engine, &batch->lock, &until);
        batch->times.seconds[LC_WAITING] += lc_now() - since;
    }
    pthread_mutex_unlock(&batch->lock);
    return news;
}

static lc_batch_file *in_turn(lc_batch *batch, lc_error *err)
{
    pthread_mutex_lock(&batch->lock);
    bool ready = has_image(batch);
    pthread_mutex_unlock(&batch->lock);
    if (!ready)
        lc_error_set(err, LC_ERR_ARGUMENT, "no image is ready");
    return ready ? lc_batch_at(batch, batch->turn) : NULL;
}

lc_node *lc_batch_image(lc_batch *batch, lc_call *call)
{
    const lc_batch_file *file = in_turn(batch, call->err);
    if (!file)
        return NULL;
    return file->on_gpu ? lc_upright(call, file->node, file->header.orientation)
                        : lc_move(call, file->node, batch->device);
}

static void end_turn(lc_batch *batch, lc_batch_file *file, lc_stage stage)
{
    pthread_mutex_lock(&batch->lock);
    batch->turn++;
    lc_batch_pass(batch, file, stage);
    pthread_mutex_unlock(&batch->lock);
}

lc_status lc_batch_save(lc_batch *batch, lc_call *call, lc_node *image)
{
    lc_batch_file *file = in_turn(batch, call->err);
    if (!file || !(image = lc_encodable(call, image, file->format, batch->jpeg)))
        return call->err->status;
    if (!image->device->is_host)
        LC_TRY(lc_fence_set(batch->jpeg, &file->fence, call->err));
    hold(batch, file, lc_retain(image), true);
    end_turn(batch, file, LC_TO_WRITE);
    return LC_OK;
}

void lc_batch_drop(lc_batch *batch)
{
    lc_error ignored;
    lc_batch_file *file = in_turn(batch, &ignored);
    if (file)
        end_turn(batch, file, LC_FINISHED);
}
