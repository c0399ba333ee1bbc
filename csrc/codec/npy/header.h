/* The header of NumPy's .npy: a signature, a version, and a Python dictionary as text. */
#ifndef LC_CODEC_NPY_HEADER_H
#define LC_CODEC_NPY_HEADER_H

#include "codec/format.h"

#define LC_NPY_SIGNATURE "\x93NUMPY"
#define LC_NPY_MAX_DIMENSIONS 64

typedef struct {
    char kind; /* 'b' for bool, 'u', 'i' or 'f' */
    int size;  /* of an item: 1, 2, 4 or 8 bytes */
    int dimensions;
    int64_t shape[LC_NPY_MAX_DIMENSIONS];
    /* These are only read, never written. */
    bool is_swapped; /* its byte order is not this machine's */
    bool is_fortran; /* the first index changes fastest */
    size_t start;    /* of the items in the file */
} lc_npy_array;

/* Refuses any other kind of item. The items themselves need not be there. */
lc_status lc_npy_read_header(lc_span file, lc_npy_array *out, lc_error *err);

/* What NumPy writes for an array of up to four dimensions, each under 10^9, in C order and this
 * machine's byte order. */
#define LC_NPY_HEADER_SIZE 128
void lc_npy_write_header(const lc_npy_array *array, uint8_t out[LC_NPY_HEADER_SIZE]);

/* A shape as Python prints it, without the brackets. A long one ends in "...". */
typedef struct {
    char text[96];
} lc_npy_shape_text;
lc_npy_shape_text lc_npy_describe_shape(const lc_npy_array *array);

#endif
