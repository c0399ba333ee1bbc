#include "plan/summary.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { MAX_KINDS = 64 };

typedef struct {
    const char *name;
    int count;
} kind;

static bool write_in_order(const char *const *names, const char *separator, char *out, size_t size)
{
    size_t used = 0;
    out[0] = 0;
    for (int i = 0; names[i] && used < size; i++)
        used += snprintf(out + used, size - used, "%s%s", i ? separator : "", names[i]);
    return used < size;
}

/* Fills `kinds`, commonest first, and returns how many there are. */
static int count_kinds(const char *const *names, kind kinds[MAX_KINDS], int *total)
{
    int count = 0;
    for (*total = 0; names[*total]; ++*total) {
        int k = 0;
        while (k < count && strcmp(kinds[k].name, names[*total]) != 0)
            k++;
        if (k == MAX_KINDS)
            continue;
        kind found = {names[*total], k < count ? kinds[k].count + 1 : 1};
        count += k == count;
        for (; k > 0 && kinds[k - 1].count < found.count; k--)
            kinds[k] = kinds[k - 1];
        kinds[k] = found;
    }
    return count;
}

void lc_summarise_ops(const char *const *names, const char *separator, char *out, size_t size)
{
    static const char more[] = " ...";
    if (write_in_order(names, separator, out, size))
        return;
    kind kinds[MAX_KINDS];
    int total, count = count_kinds(names, kinds, &total);
    size_t used = snprintf(out, size, "%d operations:", total);
    for (int k = 0; k < count; k++) {
        bool is_last = k == count - 1;
        size_t length = snprintf(out + used, size - used, " %d %s%s", kinds[k].count, kinds[k].name,
                                 is_last ? "" : ",");
        if (used + length + (is_last ? 1 : sizeof more) > size) {
            memcpy(out + used, more, sizeof more);
            return;
        }
        used += length;
    }
}
