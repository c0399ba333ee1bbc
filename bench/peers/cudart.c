/* Plain copies by the CUDA runtime. */
#include "peer.h"

static int copy(const peer_images *im)
{
    return cudaMemcpyAsync(im->result, im->source, im->size, cudaMemcpyDeviceToDevice, 0);
}

static int upload(const peer_images *im)
{
    return cudaMemcpy(im->result, im->host, im->size, cudaMemcpyHostToDevice);
}

static int download(const peer_images *im)
{
    return cudaMemcpy(im->host, im->source, im->size, cudaMemcpyDeviceToHost);
}

void peer_prepare(void) {}

const peer_job peer_jobs[] = {{"copy", copy}, {"upload", upload}, {"download", download}, {0}};
