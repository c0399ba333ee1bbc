/* Vouches for a JPEG before a GPU sees it. A hardware decoder makes up what a damaged file lacks,
 * and reports nothing, so this steps over every Huffman code, keeping no values. */
#include "codec/format.h"

#include <endian.h>

enum { SOF0 = 0xc0, DHT = 0xc4, RST0 = 0xd0, EOI = 0xd9, SOS = 0xda, DQT = 0xdb, DRI = 0xdd };
enum { APP0 = 0xe0, ADOBE = 0xee, APP15 = 0xef, COMMENT = 0xfe };
enum { DC, AC, WINDOW = 11, LONGEST = 16, BLOCK = 64, SPARE = 512 };

/* One or more codes: their bits, values included; the coefficients that they pass, without and with
 * the last of them; and whether that one closes the block. No bits means no code. */
typedef struct {
    uint8_t bits, before, after, closes;
} step;

typedef struct {
    const uint8_t *counts, *symbols; /* in the file */
    step quick[1 << WINDOW];         /* all the codes that lie wholly in a window's bits */
} table;

typedef struct {
    table tables[2][2];
    const uint8_t *frame;
    unsigned quantisers, restart;
    int blocks; /* in each unit of the scan */
    const table *uses[6][2];
    size_t units;
} layout;

/* The code at the top of `bits`, if it is no longer than `longest`. */
static step one_code(const table *t, int kind, uint64_t bits, int longest)
{
    unsigned first = 0, index = 0;
    for (int length = 1; length <= longest; length++) {
        unsigned offset = (unsigned)(bits >> (64 - length)) - first, count = t->counts[length - 1];
        if (offset < count) {
            int run = t->symbols[index + offset] >> 4, size = t->symbols[index + offset] & 15;
            if (kind == DC ? run || size > 11 : size > 10 || (!size && run % 15))
                break;
            bool closes = kind == AC && !run && !size;
            return (step){length + size, 0, closes ? 0 : run + 1, closes};
        }
        index += count;
        first = (first + count) << 1;
    }
    return (step){0};
}

static void fill_quick(table *t, int kind)
{
    for (uint64_t window = 0; window < 1 << WINDOW; window++) {
        step all = {0}, next;
        do {
            next = one_code(t, kind, window << (64 - WINDOW) << all.bits, WINDOW - all.bits);
            if (next.bits)
                all = (step){all.bits + next.bits, all.after, all.after + next.after, next.closes};
        } while (kind == AC && next.bits && !next.closes && all.after < BLOCK);
        t->quick[window] = all;
    }
}

static bool read_tables(layout *l, lc_span body)
{
    for (size_t at = 0; at < body.size;) {
        const uint8_t *head = body.data + at;
        if (!lc_span_has(body, at, 1 + LONGEST) || head[0] & 0xee)
            return false;
        unsigned symbols = 0, space = 0;
        for (int length = 1; length <= LONGEST; length++) {
            symbols += head[length];
            space += head[length] << (LONGEST - length);
        }
        at += 1 + LONGEST + symbols;
        if (at > body.size || symbols > 256 || space >= 1 << LONGEST)
            return false;
        for (unsigned i = 0; head[0] >> 4 == DC && i < symbols; i++)
            if (head[1 + LONGEST + i] > 15)
                return false;
        table *t = &l->tables[head[0] >> 4][head[0] & 1];
        t->counts = head + 1;
        t->symbols = head + 1 + LONGEST;
        fill_quick(t, head[0] >> 4);
    }
    return true;
}

static bool read_quantisers(layout *l, lc_span body)
{
    for (size_t at = 0; at < body.size; at += 1 + BLOCK) {
        if (body.data[at] > 3)
            return false;
        l->quantisers |= LC_BIT(body.data[at]);
    }
    return body.size % (1 + BLOCK) == 0;
}

static bool read_segment(layout *l, int marker, lc_span body)
{
    switch (marker) {
    case DHT: return read_tables(l, body);
    case DQT: return read_quantisers(l, body);
    case DRI: l->restart = body.size == 2 ? lc_get_be(body.data, 2) : 0; return body.size == 2;
    case ADOBE: return !LC_SPAN_IS(body, 0, "Adobe") || LC_SPAN_IS(body, 11, "\1"); /* YCbCr */
    case SOF0:
        if (l->frame || body.size < 9 || body.size != 6 + 3u * body.data[5])
            return false;
        l->frame = body.data;
        return l->frame[0] == 8 && (l->frame[5] == 1 || (l->frame[5] == 3 && l->frame[6] != 'R'));
    default: return (marker >= APP0 && marker <= APP15) || marker == COMMENT;
    }
}

/* The scan must hold every component, and only luma may have more than one block to a unit. */
static bool read_scan_header(layout *l, lc_span body)
{
    int count = l->frame ? l->frame[5] : 0;
    if (!count || body.size != 4 + 2u * count || body.data[0] != count ||
        !LC_SPAN_IS(body, body.size - 3, "\0\x3f\0"))
        return false;
    for (int c = 0; c < count; c++) {
        const uint8_t *part = l->frame + 6 + 3 * c, *use = body.data + 1 + 2 * c;
        int across = part[1] >> 4, down = part[1] & 15, most = c == 0 && count == 3 ? 2 : 1;
        if (use[0] != part[0] || use[1] & 0xee || !across || !down || LC_MAX(across, down) > most ||
            part[2] > 3 || !(l->quantisers & LC_BIT(part[2])))
            return false;
        const table *dc = &l->tables[DC][use[1] >> 4], *ac = &l->tables[AC][use[1] & 1];
        if (!dc->counts || !ac->counts)
            return false;
        for (int i = 0; i < across * down; i++, l->blocks++)
            l->uses[l->blocks][DC] = dc, l->uses[l->blocks][AC] = ac;
        if (c == 0)
            l->units = (size_t)LC_DIV_UP(lc_get_be(l->frame + 3, 2), 8 * across) *
                       LC_DIV_UP(lc_get_be(l->frame + 1, 2), 8 * down);
    }
    return l->units > 0;
}

/* Where the coded data starts, or 0. */
static size_t read_headers(layout *l, lc_span file)
{
    for (size_t at = 2; lc_span_has(file, at, 4) && file.data[at] == 0xff;) {
        int marker = file.data[at + 1];
        size_t length = lc_get_be(file.data + at + 2, 2);
        if (length < 2 || !lc_span_has(file, at + 2, length))
            break;
        lc_span body = {file.data + at + 4, length - 2};
        at += 2 + length;
        if (marker == SOS)
            return read_scan_header(l, body) ? at : 0;
        if (!read_segment(l, marker, body))
            break;
    }
    return 0;
}

typedef struct {
    const uint8_t *next;
    uint64_t bits; /* the top `count` are good, and end where `next` starts */
    unsigned count;
} reader;

/* Steps over codes of a block, of which `passed` coefficients lie behind. */
static inline step advance(reader *r, const table *t, int kind, int passed)
{
    uint64_t word;
    memcpy(&word, r->next, sizeof word);
    step s = t->quick[r->bits >> (64 - WINDOW)];
    r->bits |= be64toh(word) >> r->count;
    r->next += (63 - r->count) >> 3;
    r->count |= 56;
    if (__builtin_expect(!s.bits || passed + s.before >= BLOCK, 0))
        s = one_code(t, kind, r->bits, LONGEST);
    r->bits <<= s.bits;
    r->count -= s.bits;
    return s;
}

/* Whether exactly this many units fill the data, which SPARE readable bytes follow. */
static bool holds_units(const layout *l, lc_span data, size_t units)
{
    reader r = {data.data + 4, (uint64_t)lc_get_be(data.data, 4) << 32, 32};
    for (; units > 0; units--)
        for (int b = 0; b < l->blocks; b++) {
            step s = advance(&r, l->uses[b][DC], DC, 0);
            int passed = 1;
            for (; s.bits && !s.closes && passed < BLOCK; passed += s.after)
                s = advance(&r, l->uses[b][AC], AC, passed);
            if (!s.bits || passed > BLOCK || r.next > data.data + data.size + sizeof r.bits)
                return false;
        }
    return r.next - r.count / 8 == data.data + data.size;
}

/* Copies coded data from *at, less its stuffed zeros, and gives the marker that ends it, or 0. */
static int unstuff(lc_span file, size_t *at, uint8_t *to, size_t *size)
{
    for (*size = 0;;) {
        const uint8_t *from = file.data + *at, *mark = memchr(from, 0xff, file.size - *at);
        if (!mark || mark + 1 == file.data + file.size)
            return 0;
        size_t length = mark - from;
        memcpy(to + *size, from, length + 1);
        *at += length + 2;
        *size += length + !mark[1];
        if (mark[1])
            return mark[1];
    }
}

static bool scan_is_whole(const layout *l, lc_span file, size_t at, uint8_t *scratch)
{
    for (size_t left = l->units, interval = 0, size; left > 0; interval++) {
        size_t units = l->restart ? LC_MIN(left, l->restart) : left;
        left -= units;
        if (unstuff(file, &at, scratch, &size) != (left ? RST0 + (int)(interval % 8) : EOI))
            return false;
        memset(scratch + size, 0, SPARE);
        if (!holds_units(l, (lc_span){scratch, size}, units))
            return false;
    }
    return true;
}

bool lc_is_sound_baseline(const uint8_t *data, size_t size)
{
    lc_span file = {data, size};
    layout *l = lc_format_jpeg.matches(file) ? calloc(1, sizeof *l) : NULL;
    size_t at = l ? read_headers(l, file) : 0;
    uint8_t *scratch = at ? malloc(size + SPARE) : NULL;
    bool sound = scratch && scan_is_whole(l, file, at, scratch);
    free(scratch);
    free(l);
    return sound;
}
