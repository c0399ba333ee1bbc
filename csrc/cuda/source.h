/* The generator: prints a pass's stages as CUDA C++ around one of the hand-written kernels. */
#ifndef LC_CUDA_SOURCE_H
#define LC_CUDA_SOURCE_H

#include "cuda/recipe.h"

/* The caller frees the text; NULL without memory. */
char *lc_source_text(const lc_pass *pass, const lc_recipe *recipe);

/* Bytes that are equal for two passes only if their text is, and far quicker to make. */
typedef struct {
    size_t size;
    uint8_t bytes[2 * LC_MAX_CODE * sizeof(lc_instruction) + 1024];
} lc_structure;

void lc_source_structure(const lc_pass *pass, const lc_recipe *recipe, lc_structure *out);

/* A stage as its kernel takes it: the struct that the generator prints. */
typedef struct {
    _Alignas(lc_source) uint8_t bytes[LC_MAX_LOADS * sizeof(lc_source) + LC_MAX_CODE * 4 + 8];
} lc_stage_argument;

void lc_source_argument(const lc_stage *stage, lc_stage_argument *out);

#endif
