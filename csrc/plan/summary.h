/* A pass's operations in a few words, however many there are. */
#ifndef LC_PLAN_SUMMARY_H
#define LC_PLAN_SUMMARY_H

#include <stddef.h>

/* Writes the names, which end with NULL, with `separator` between them. If that takes more than
 * `size` bytes, it counts them instead: "243 operations: 81 at, 80 add, ...", with the commonest
 * that fit. `size` is at least 32. */
void lc_summarise_ops(const char *const *names, const char *separator, char *out, size_t size);

#endif
