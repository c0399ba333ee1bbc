/* NumPy's .npy, for arrays of H x W and H x W x C. Every value is read exactly, or refused. */
#include <inttypes.h>
#include <stdio.h>

#include "codec/npy/header.h"
#include "codec/refusals.h"
#include "tensor/half.h"

static bool matches(lc_span file)
{
    return LC_SPAN_IS(file, 0, LC_NPY_SIGNATURE);
}

static lc_type type_for(const lc_npy_array *array)
{
    if (array->kind == 'f')
        return LC_F32;
    return array->kind == 'i' || array->size > 2 ? LC_I32 : array->size == 2 ? LC_U16 : LC_U8;
}

static lc_status probe(lc_span file, lc_header *out, lc_error *err)
{
    lc_npy_array array;
    LC_TRY(lc_npy_read_header(file, &array, err));
    int64_t channels = array.dimensions == 2 ? 1 : array.dimensions == 3 ? array.shape[2] : 0;
    if (channels >= 1 && channels <= LC_MAX_CHANNELS)
        return lc_header_set(out, array.shape[1], array.shape[0], (int)channels, type_for(&array),
                             err);
    bool is_planar = array.dimensions == 3 && array.shape[0] <= LC_MAX_CHANNELS && channels > 0;
    return lc_fail(err, LC_ERR_DATA,
                   "the array's shape is (%s), and an image's is (height, width) or (height, "
                   "width, 1 to %d channels)%s",
                   lc_npy_describe_shape(&array).text, LC_MAX_CHANNELS,
                   is_planar ? ": save array.transpose(1, 2, 0)" : "");
}

/* An item's bits, in the low end. */
static uint64_t bits_at(const uint8_t *at, const lc_npy_array *array)
{
    uint64_t bits = 0;
    bool is_big_endian = array->is_swapped == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
    for (int i = 0; i < array->size; i++)
        bits = bits << 8 | at[is_big_endian ? i : array->size - 1 - i];
    return bits;
}

static double double_of(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Stores an item as a sample of type_for(array). False if that changes its value. */
static bool store(const lc_npy_array *array, uint64_t bits, void *row, size_t index)
{
    if (array->kind == 'f') {
        float value = array->size == 2   ? lc_from_half(bits)
                      : array->size == 4 ? lc_float(bits)
                                         : (float)double_of(bits);
        ((float *)row)[index] = value;
        return array->size < 8 || value == double_of(bits) || isnan(value);
    }
    if (array->kind == 'i') {
        int spare = 64 - 8 * array->size;
        int64_t value = (int64_t)(bits << spare) >> spare;
        return (((int32_t *)row)[index] = (int32_t)value) == value;
    }
    if (array->size == 1)
        ((uint8_t *)row)[index] = array->kind == 'b' ? bits != 0 : bits;
    else if (array->size == 2)
        ((uint16_t *)row)[index] = bits;
    else
        ((int32_t *)row)[index] = (int32_t)bits;
    return bits <= INT32_MAX;
}

static lc_status refuse_item(const lc_npy_array *array, uint64_t bits, int x, int y, lc_error *err)
{
    if (array->kind == 'f')
        return lc_fail(err, LC_ERR_DATA,
                       "the float64 array holds %.17g in row %d, column %d, which f32 cannot hold "
                       "exactly: load it with type=\"f32\" to round it",
                       double_of(bits), y, x);
    bool is_negative = array->kind == 'i' && (int64_t)bits < 0;
    return lc_fail(err, LC_ERR_DATA,
                   "the %sint%d array holds %s%" PRIu64 " in row %d, column %d, which does not fit "
                   "i32: save it as int32 or float32",
                   array->kind == 'u' ? "u" : "", 8 * array->size, is_negative ? "-" : "",
                   is_negative ? -bits : bits, y, x);
}

/* Converts the items of some columns, but for those that lie past the end of `items`. */
static lc_status convert_columns(const lc_npy_array *array, lc_span items, bool may_round, int left,
                                 int right, const lc_pixels *into, lc_error *err)
{
    size_t width = into->shape.width, height = into->shape.height, channels = into->shape.channels;
    for (size_t y = 0; y < height; y++) {
        for (size_t x = left; x < (size_t)right; x++) {
            for (size_t c = 0; c < channels; c++) {
                size_t at = array->size * (array->is_fortran ? (c * width + x) * height + y
                                                             : (y * width + x) * channels + c);
                uint64_t bits =
                    lc_span_has(items, at, array->size) ? bits_at(items.data + at, array) : 0;
                if (!store(array, bits, lc_row(into, (int)y), x * channels + c) && !may_round)
                    return refuse_item(array, bits, (int)x, (int)y, err);
            }
        }
    }
    return LC_OK;
}

static lc_status decode(lc_span file, const lc_header *header, const lc_pixels *into, lc_error *err)
{
    enum { FORTRAN_COLUMNS = 32 }; /* that are read side by side, to keep within the caches */
    lc_npy_array array;
    LC_TRY(lc_npy_read_header(file, &array, err));
    lc_span items = lc_span_after(file, array.start);
    lc_shape shape = into->shape;
    size_t row_size = (size_t)shape.width * shape.channels * array.size;
    bool is_whole = items.size >= row_size * shape.height;
    if (!is_whole)
        LC_TRY(lc_excuse_damage(lc_fail_cut(err, "NPY"), header, err));

    bool is_as_stored = row_size == lc_row_size(shape) && !array.is_swapped && array.kind != 'b' &&
                        (array.kind != 'u' || shape.type != LC_I32);
    if (is_whole && is_as_stored && !array.is_fortran) {
        for (int y = 0; y < shape.height; y++)
            memcpy(lc_row(into, y), file.data + array.start + y * row_size, row_size);
        return LC_OK;
    }
    bool may_round = array.kind == 'f' && header->options.will_convert;
    int columns = array.is_fortran ? FORTRAN_COLUMNS : shape.width;
    for (int x = 0; x < shape.width; x += columns)
        LC_TRY(convert_columns(&array, items, may_round, x, LC_MIN(x + columns, shape.width), into,
                               err));
    return LC_OK;
}

static lc_status encode(const lc_pixels *pixels, const lc_write_options *options, lc_bytes *out,
                        lc_error *err)
{
    (void)options;
    static const char kinds[] = {[LC_U8] = 'u', [LC_U16] = 'u', [LC_I32] = 'i', [LC_F32] = 'f'};
    lc_shape shape = pixels->shape;
    lc_npy_array array = {kinds[shape.type],
                          lc_types[shape.type].size,
                          shape.channels == 1 ? 2 : 3,
                          {shape.height, shape.width, shape.channels}};
    LC_TRY(lc_bytes_allocate(out, LC_NPY_HEADER_SIZE + lc_packed_size(shape), err));
    lc_npy_write_header(&array, out->data);
    for (int y = 0; y < shape.height; y++)
        memcpy(out->data + LC_NPY_HEADER_SIZE + y * lc_row_size(shape), lc_row(pixels, y),
               lc_row_size(shape));
    return LC_OK;
}

const lc_format lc_format_npy = {
    .name = "npy",
    .matches = matches,
    .probe = probe,
    .decode = decode,
    .encode = encode,
    .types = LC_BIT(LC_U8) | LC_BIT(LC_U16) | LC_BIT(LC_I32) | LC_BIT(LC_F32),
    .channels = LC_ANY_CHANNELS,
    .max_side = LC_MAX_SIDE,
    .keeps_samples = true,
    .ignores_white = true,
};
