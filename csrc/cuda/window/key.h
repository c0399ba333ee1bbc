/* The end of the key of a window program's kernel, after the stages (see cuda/key.h):
 *
 *     | lc_window_key | the facts of its values | its code | */
#ifndef LC_CUDA_WINDOW_KEY_H
#define LC_CUDA_WINDOW_KEY_H

#include <stdio.h>

#include "cuda/key.h"
#include "cuda/window/layout.h"

/* As in lc_window_program. */
typedef struct {
    int count, level_count, plane_count, output_count, is_direct;
    lc_value outputs[LC_MAX_CHANNELS];
    lc_window_level levels[1 + LC_WINDOW_LEVELS];
    lc_window_plane planes[LC_WINDOW_PLANES];
    lc_window_layout layout;
} lc_window_key;

static inline const lc_facts *lc_key_facts(const lc_window_key *key)
{
    return (const lc_facts *)(key + 1);
}

static inline const lc_instruction *lc_key_code(const lc_window_key *key)
{
    return (const lc_instruction *)(lc_key_facts(key) + key->count);
}

/* Prints the planes and levels that kernels/window/planes.cuh describes. False if out of memory. */
bool lc_print_window(FILE *out, const lc_window_key *key, const lc_key_stage *before,
                     const lc_key_stage *after);

#endif
