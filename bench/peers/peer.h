/* A peer is a program, `peer SIDE JOB...`, that prints "JOB<tab>milliseconds" or "JOB<tab>why not"
 * for each of those jobs that it has. peer.c is the main program of those in C. */
#ifndef PEER_H
#define PEER_H

#include <cuda_runtime_api.h>
#include <stddef.h>

typedef struct {
    int side;
    size_t size;           /* of a square of 4-byte pixels */
    unsigned char *host;   /* `size` bytes of noise, pageable */
    unsigned char *source; /* the same on the card, with some rows to spare at either end */
    unsigned char *result; /* 4 * `size` bytes on the card */
} peer_images;

typedef struct {
    const char *name;
    int (*start)(const peer_images *images); /* on the default stream; 0, or the library's status */
} peer_job;

/* Each peer defines these. The list ends with a null name. */
extern const peer_job peer_jobs[];
void peer_prepare(void);

/* Ends the program, with CUDA's reason, unless the call succeeded. */
void peer_check(cudaError_t status);

#endif
