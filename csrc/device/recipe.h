/* How a device fills a table of weights for itself: a card with one small kernel, and the CPU on
 * its threads. Both run the same function, once for each of the table's items. */
#ifndef LC_DEVICE_RECIPE_H
#define LC_DEVICE_RECIPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tables/team.h"

/* Writes one item of a table. Every lane of the team calls it. Two items must not write
 * the same byte. */
typedef void lc_item_filler(const void *numbers, void *table, int item, lc_team team);

typedef struct {
    /* Set these three with LC_ITEM_FILLER. */
    const char *header, *name;
    lc_item_filler *fill_item;

    int items;
    /* About how many weights an item has. A card gives an item a lane for every few weights, so
     * with 0 a team has one lane. */
    int item_weights;
    bool starts_as_zeros; /* costs a card one more launch */
    _Alignas(8) uint8_t numbers[256];
} lc_table_recipe;

/* A table to be made, and its memory. */
typedef struct {
    lc_table_recipe recipe;
    uintptr_t address;
    size_t size;
} lc_table_order;

/* The first fields of a recipe, for a function that is defined in this header of kernels/. */
#define LC_ITEM_FILLER(header, function) header, #function, function

/* Copies a struct into a recipe's `numbers`. */
#define LC_SET_NUMBERS(recipe, value)                                                              \
    do {                                                                                           \
        _Static_assert(sizeof(value) <= sizeof(recipe)->numbers, "too many numbers for a recipe"); \
        memcpy((recipe)->numbers, &(value), sizeof(value));                                        \
    } while (0)

#endif
