#include "cpu/columns.h"

#include "math/portable.h"

LC_INLINE unsigned changed_bits(const int *held, const int *labels, int n)
{
    unsigned bits = 0;
    for (int i = 0; i < n; i++)
        bits |= (unsigned)((labels[i] > 0) & (labels[i] != held[i])) << i;
    return bits;
}

static int find_changes(const lc_columns *columns, const int *labels, int n, int *changes)
{
    int count = 0;
    for (int x = 0; x < n; x += 32)
        for (unsigned bits = changed_bits(columns->label + x, labels + x, LC_MIN(n - x, 32));
             bits != 0; bits &= bits - 1)
            changes[count++] = x + __builtin_ctz(bits);
    return count;
}

static void add_row(lc_columns *restrict columns, const int *restrict labels, int n, unsigned row,
                    const void *const *planes, int channels)
{
    for (int x = 0; x < n; x++) {
        unsigned is_own = -(unsigned)(labels[x] == columns->label[x]);
        columns->area[x] += is_own & 1;
        columns->row_sum[x] += is_own & row;
        columns->bottom[x] = LC_MAX(columns->bottom[x], is_own & row);
    }
    for (int c = 0; c < channels; c++) {
        lc_column_samples *totals = &columns->channels[c];
        const float *samples = planes[c];
        for (int x = 0; x < n; x++) {
            int is_own = -(labels[x] == columns->label[x]), sample = (int)samples[x] & is_own;
            totals->sum[x] += sample;
            totals->least[x] = LC_MIN(totals->least[x], sample | (~is_own & INT32_MAX));
            totals->greatest[x] = LC_MAX(totals->greatest[x], sample);
        }
    }
}

const lc_column_loops LC_VARIANT(lc_column_loops) = {find_changes, add_row};
