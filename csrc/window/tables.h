/* A window's tables. A costly value that depends only on one whole number of small range, and on
 * parameters, is worked out by its own instructions for each such number, and then looked up. So no
 * byte changes. Values with the same instructions and parameters share a table. Each finds its
 * table through a parameter, so the kernel is the same whichever of them share. */
#ifndef LC_WINDOW_TABLES_H
#define LC_WINDOW_TABLES_H

#include "window/program.h"

/* What the step's table is made from. The caller frees `words`. All zero is valid and empty. */
typedef struct {
    uint32_t *words;
    int count, capacity;
} lc_table_source;

/* Replaces the costly values of a program with LC_CURVE, and sets its `table_words`. The program is
 * then yet to be pruned. False if out of memory. */
bool lc_find_tables(lc_window_program *program, lc_arena *arena, lc_table_source *source);

/* Puts a pruned program's parameters at the start of its table. False if out of memory. */
bool lc_put_params_in_table(lc_window_program *program, lc_table_source *source);

/* Fills the table that `count` words of a source describe. */
void lc_fill_tables(const uint32_t *source, size_t count, uint32_t *table);

#endif
