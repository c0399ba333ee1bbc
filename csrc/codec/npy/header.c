#include "codec/npy/header.h"

#include <inttypes.h>
#include <stdio.h>

#define NATIVE_ORDER (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>')

enum { VERSION_AT = 6, LENGTH_AT = 8 };

/* Each function that takes something from `text` first drops the spaces before it. */
static void skip_spaces(lc_span *text)
{
    while (text->size && text->data[0] && strchr(" \t\r\n", text->data[0]))
        *text = lc_span_after(*text, 1);
}

static bool take(lc_span *text, const char *word)
{
    skip_spaces(text);
    size_t length = strlen(word);
    if (text->size < length || memcmp(text->data, word, length) != 0)
        return false;
    *text = lc_span_after(*text, length);
    return true;
}

/* A quoted string of printable ASCII that fits in `room` with its final zero. */
static bool take_string(lc_span *text, char *out, size_t room)
{
    int quote = take(text, "'") ? '\'' : take(text, "\"") ? '"' : 0;
    for (size_t i = 0; quote && i < LC_MIN(text->size, room); i++) {
        if (text->data[i] == quote) {
            out[i] = 0;
            *text = lc_span_after(*text, i + 1);
            return true;
        }
        if (text->data[i] < ' ' || text->data[i] > '~')
            return false;
        out[i] = (char)text->data[i];
    }
    return false;
}

/* Python 2 wrote an L after a long. */
static bool take_number(lc_span *text, int64_t *out)
{
    enum { MOST_DIGITS = 18 };
    skip_spaces(text);
    size_t digits = 0;
    for (*out = 0; digits < LC_MIN(text->size, MOST_DIGITS); digits++) {
        if (text->data[digits] < '0' || text->data[digits] > '9')
            break;
        *out = *out * 10 + (text->data[digits] - '0');
    }
    *text = lc_span_after(*text, digits);
    take(text, "L");
    return digits > 0;
}

static bool take_shape(lc_span *text, lc_npy_array *out)
{
    if (!take(text, "("))
        return false;
    for (out->dimensions = 0; !take(text, ")");) {
        if (out->dimensions == LC_NPY_MAX_DIMENSIONS ||
            !take_number(text, &out->shape[out->dimensions++]))
            return false;
        if (!take(text, ","))
            return take(text, ")");
    }
    return true;
}

/* What the items are, for a kind that is not read. */
static const char *name_of_kind(char kind)
{
    switch (kind) {
    case 'c': return "complex numbers";
    case 'f': return "long doubles";
    case 'O': return "pickled Python objects";
    case 'S':
    case 'U': return "strings";
    case 'M':
    case 'm': return "dates or times";
    default: return "items of an unknown kind";
    }
}

#define CONVERT_IT "save it as uint8, uint16, int32 or float32"

/* `dtype` is a byte order, a kind and a size, such as "<f4". */
static lc_status read_dtype(const char *dtype, lc_npy_array *out, lc_error *err)
{
    const char *rest = dtype + (dtype[0] && strchr("<>|=", dtype[0]));
    out->kind = rest[0];
    out->size = rest[0] && rest[1] && !rest[2] && strchr("1248", rest[1]) ? rest[1] - '0' : 0;
    out->is_swapped = (dtype[0] == '<' || dtype[0] == '>') && dtype[0] != NATIVE_ORDER;
    bool is_integer = (out->kind == 'u' || out->kind == 'i') && out->size > 0;
    if (is_integer || (out->kind == 'b' && out->size == 1) || (out->kind == 'f' && out->size > 1))
        return LC_OK;
    return lc_fail(err, LC_ERR_DATA, "the array holds %s (dtype '%s'): " CONVERT_IT,
                   name_of_kind(out->kind), dtype);
}

static lc_status read_dictionary(lc_span text, lc_npy_array *out, lc_error *err)
{
    char key[16], dtype[32] = "";
    bool has_order = false, has_shape = false, is_good = take(&text, "{");
    while (is_good && !take(&text, "}")) {
        is_good = take_string(&text, key, sizeof key) && take(&text, ":");
        if (is_good && strcmp(key, "descr") == 0) {
            if (take(&text, "["))
                return lc_fail(err, LC_ERR_DATA,
                               "the array holds records with named fields: " CONVERT_IT);
            is_good = take_string(&text, dtype, sizeof dtype);
        } else if (is_good && strcmp(key, "fortran_order") == 0) {
            out->is_fortran = take(&text, "True");
            is_good = has_order = out->is_fortran || take(&text, "False");
        } else {
            is_good = has_shape = is_good && strcmp(key, "shape") == 0 && take_shape(&text, out);
        }
        take(&text, ",");
    }
    if (!is_good || !has_order || !has_shape || !dtype[0])
        return lc_fail_damaged(err, "NPY",
                               "its header is not a dictionary of descr, fortran_order and shape");
    return read_dtype(dtype, out, err);
}

/* Version 2 has room for a longer header. Version 3's is UTF-8, which matters only in the names of
 * fields. */
lc_status lc_npy_read_header(lc_span file, lc_npy_array *out, lc_error *err)
{
    if (!lc_span_has(file, LENGTH_AT, 4))
        return lc_fail_cut(err, "NPY");
    int version = file.data[VERSION_AT], length_size = version == 1 ? 2 : 4;
    if (version < 1 || version > 3)
        return lc_fail(err, LC_ERR_DATA, "it is NPY version %d.%d, and only 1 to 3 can be read",
                       version, file.data[VERSION_AT + 1]);
    size_t text_at = LENGTH_AT + length_size;
    size_t length = lc_get_le(file.data + LENGTH_AT, length_size);
    if (!lc_span_has(file, text_at, length))
        return lc_fail_cut(err, "NPY");
    *out = (lc_npy_array){.start = text_at + length};
    return read_dictionary((lc_span){file.data + text_at, length}, out, err);
}

lc_npy_shape_text lc_npy_describe_shape(const lc_npy_array *array)
{
    enum { LONGEST_ENTRY = 20 + sizeof ", ..." };
    lc_npy_shape_text out = {""};
    size_t used = 0;
    int i = 0;
    for (; i < array->dimensions && used + LONGEST_ENTRY <= sizeof out.text; i++)
        used += snprintf(out.text + used, sizeof out.text - used, "%s%" PRId64, i ? ", " : "",
                         array->shape[i]);
    const char *end = i < array->dimensions ? ", ..." : array->dimensions == 1 ? "," : "";
    snprintf(out.text + used, sizeof out.text - used, "%s", end);
    return out;
}

void lc_npy_write_header(const lc_npy_array *array, uint8_t out[LC_NPY_HEADER_SIZE])
{
    enum { TEXT_AT = LENGTH_AT + 2 };
    static const uint8_t start[LENGTH_AT] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0};
    char text[2 * LC_NPY_HEADER_SIZE];
    int length =
        snprintf(text, sizeof text, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (%s), }",
                 array->size == 1 ? '|' : NATIVE_ORDER, array->kind, array->size,
                 lc_npy_describe_shape(array).text);
    memset(out, ' ', LC_NPY_HEADER_SIZE);
    memcpy(out, start, sizeof start);
    lc_put_le(out + LENGTH_AT, 2, LC_NPY_HEADER_SIZE - TEXT_AT);
    memcpy(out + TEXT_AT, text, length);
    out[LC_NPY_HEADER_SIZE - 1] = '\n';
}
