/* The threads of a batch. They see only bytes and pixels: no node, no pool and no Lua. */
#include <stdio.h>

#include "base/process.h"
#include "batch/ring.h"

/* The hardware is the slow step: more threads only split its groups, and each sets it up anew. */
enum { HARDWARE_FEEDERS = 1 };

void lc_batch_pass(lc_batch *batch, lc_batch_file *file, lc_stage stage)
{
    file->stage = stage;
    if ((stage == LC_DECODED || stage == LC_FINISHED) && file->bytes.data) {
        if (batch->file_bytes >= batch->budget / 4)
            pthread_cond_broadcast(&batch->for_workers);
        batch->file_bytes -= file->bytes.size;
        lc_bytes_clear(&file->bytes);
    }
    pthread_cond_signal(stage == LC_TO_DECODE_ON_GPU ? &batch->for_decoders
                        : stage < LC_TAKEN           ? &batch->for_workers
                                                     : &batch->for_engine);
}

/* Notes the time since *since, and starts it again. */
static void charge(lc_batch *batch, int activity, int files, double *since)
{
    double now = lc_now();
    pthread_mutex_lock(&batch->lock);
    batch->times.seconds[activity] += now - *since;
    batch->times.files[activity] += files;
    pthread_mutex_unlock(&batch->lock);
    *since = now;
}

static lc_status read_input(lc_batch *batch, lc_batch_file *file)
{
    double since = lc_now();
    lc_bytes *bytes = &file->bytes;
    LC_TRY(lc_file_read(file->input, batch->file_limit, bytes, &file->err));
    LC_TRY(lc_probe_within(bytes->data, bytes->size, true, LC_USUAL_MAX_PIXELS, &file->header,
                           &file->err));
    charge(batch, LC_READING, 1, &since);
    if (batch->jpeg) {
        file->on_gpu = lc_is_sound_baseline(bytes->data, bytes->size);
        charge(batch, LC_CHECKING, 1, &since);
    }
    return LC_OK;
}

static lc_status decode(lc_batch *batch, lc_batch_file *file)
{
    double since = lc_now();
    LC_TRY(lc_decode(file->bytes.data, file->bytes.size, &file->header, &file->pixels, &file->err));
    charge(batch, LC_DECODING, 1, &since);
    return LC_OK;
}

static lc_status write_output(lc_batch *batch, lc_batch_file *file)
{
    lc_bytes bytes;
    if (file->on_gpu)
        LC_TRY(lc_fence_wait(batch->jpeg, file->fence, &file->err));
    double since = lc_now();
    LC_TRY(file->on_gpu
               ? lc_jpeg_encode(batch->jpeg, &file->pixels, batch->quality, &bytes, &file->err)
               : lc_encode(file->format, &file->pixels, batch->quality, &bytes, &file->err));
    charge(batch, file->on_gpu ? LC_GPU_ENCODING : LC_ENCODING, 1, &since);
    lc_status status = lc_file_write(file->output, bytes.data, bytes.size, &file->err);
    lc_bytes_clear(&bytes);
    charge(batch, LC_WRITING, status == LC_OK, &since);
    return status;
}

/* The oldest file that a worker can help: finishing old ones first is what frees memory. */
static lc_batch_file *find_work(lc_batch *batch)
{
    for (size_t number = batch->oldest; number < batch->end; number++) {
        lc_batch_file *file = lc_batch_at(batch, number);
        if (file->stage == LC_TO_WRITE || file->stage == LC_TO_DECODE ||
            (file->stage == LC_TO_READ && batch->file_bytes < batch->budget / 4))
            return file;
    }
    return NULL;
}

/* Called and returns with the lock held, as decode_group does; false if there is nothing to do. */
static bool work(lc_batch *batch)
{
    lc_batch_file *file = find_work(batch);
    if (!file)
        return false;
    lc_stage stage = file->stage, next = stage == LC_TO_READ ? LC_NEEDS_ROOM : LC_DECODED;
    file->stage = LC_TAKEN;
    pthread_mutex_unlock(&batch->lock);
    lc_status status = stage == LC_TO_READ     ? read_input(batch, file)
                       : stage == LC_TO_DECODE ? decode(batch, file)
                                               : write_output(batch, file);
    pthread_mutex_lock(&batch->lock);
    if (stage == LC_TO_READ)
        batch->file_bytes += file->bytes.size;
    file->err.status = status;
    lc_batch_pass(batch, file, status != LC_OK || stage == LC_TO_WRITE ? LC_FINISHED : next);
    return true;
}

/* Takes what is waiting, without waiting for more: if decoding is the slow step, that is plenty. */
static int take_group(lc_batch *batch, lc_batch_file **group)
{
    int count = 0, most = lc_jpeg_has_hardware(batch->jpeg) ? LC_JPEG_GROUP : 1;
    for (size_t number = batch->turn; number < batch->end && count < most; number++) {
        lc_batch_file *file = lc_batch_at(batch, number);
        if (file->stage == LC_TO_DECODE_ON_GPU &&
            (count == 0 || file->pixels.shape.channels == group[0]->pixels.shape.channels)) {
            file->stage = LC_TAKEN;
            group[count++] = file;
        }
    }
    return count;
}

static lc_status decode_on_gpu(lc_batch *batch, lc_batch_file **group, lc_jpeg_picture *pictures,
                               int count, lc_error *err)
{
    for (int i = 0; i < count; i++) {
        pictures[i] =
            (lc_jpeg_picture){group[i]->bytes.data, group[i]->bytes.size, group[i]->pixels};
        LC_TRY(lc_fence_wait(batch->jpeg, group[i]->fence, err));
    }
    double since = lc_now();
    LC_TRY(lc_jpeg_decode(batch->jpeg, pictures, count, err));
    int decoded = 0;
    for (int i = 0; i < count; i++)
        decoded += pictures[i].decoded;
    if (batch->trace)
        fprintf(stderr, "lucida: nvJPEG decoded %d of %d in %.1f ms\n", decoded, count,
                1e3 * (lc_now() - since));
    charge(batch, LC_GPU_DECODING, decoded, &since);
    return LC_OK;
}

/* What the card does not decode, for any reason, goes back to be given room on the host. */
static bool decode_group(lc_batch *batch)
{
    lc_batch_file *group[LC_JPEG_GROUP];
    lc_jpeg_picture pictures[LC_JPEG_GROUP] = {0};
    lc_error err;
    int count = take_group(batch, group);
    if (count == 0)
        return false;
    pthread_mutex_unlock(&batch->lock);
    if (decode_on_gpu(batch, group, pictures, count, &err) != LC_OK && batch->trace)
        fprintf(stderr, "lucida: %s\n", err.message);
    pthread_mutex_lock(&batch->lock);
    for (int i = 0; i < count; i++) {
        group[i]->on_gpu = pictures[i].decoded;
        lc_batch_pass(batch, group[i], pictures[i].decoded ? LC_DECODED : LC_NEEDS_ROOM);
    }
    return true;
}

static void *serve(lc_batch *batch, bool (*step)(lc_batch *), pthread_cond_t *wake)
{
    pthread_mutex_lock(&batch->lock);
    while (!batch->stopping)
        if (!step(batch))
            pthread_cond_wait(wake, &batch->lock);
    pthread_mutex_unlock(&batch->lock);
    return NULL;
}

static void *worker(void *batch)
{
    return serve(batch, work, &((lc_batch *)batch)->for_workers);
}

static void *decoder(void *batch)
{
    return serve(batch, decode_group, &((lc_batch *)batch)->for_decoders);
}

/* If the system refuses some, fewer do the work. False if it refuses all. */
static bool start(lc_batch *batch, void *(*run)(void *), int count)
{
    int started = lc_start_threads(batch->threads + batch->thread_count, count, run, batch);
    batch->thread_count += started;
    return started > 0;
}

lc_status lc_batch_start_threads(lc_batch *batch, int jobs, lc_error *err)
{
    bool started =
        !batch->jpeg ||
        start(batch, decoder, lc_jpeg_has_hardware(batch->jpeg) ? HARDWARE_FEEDERS : jobs);
    if (started && start(batch, worker, jobs))
        return LC_OK;
    return lc_fail(err, LC_ERR_MEMORY, "out of memory: the system refused to start a thread");
}

void lc_batch_stop_threads(lc_batch *batch)
{
    if (batch->forks != lc_fork_count()) /* they stayed with the parent */
        return;
    pthread_mutex_lock(&batch->lock);
    batch->stopping = true;
    pthread_cond_broadcast(&batch->for_workers);
    pthread_cond_broadcast(&batch->for_decoders);
    pthread_mutex_unlock(&batch->lock);
    for (int i = 0; i < batch->thread_count; i++)
        pthread_join(batch->threads[i], NULL);
}
