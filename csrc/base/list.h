/* A growing array of pointers. All zero is valid and empty; free(list.items) releases it. */
#ifndef LC_BASE_LIST_H
#define LC_BASE_LIST_H

#include <stdbool.h>
#include <stdlib.h>

typedef struct {
    void **items;
    int count, capacity;
} lc_list;

/* A list that lasts to the end of its block, and is neither added to nor freed. */
#define LC_LIST_OF_ONE(item) ((const lc_list){(void *[]){(void *)(item)}, 1, 1})

/* Returns false, and leaves the list unchanged, if out of memory. */
static inline bool lc_list_add(lc_list *list, void *item)
{
    if (list->count == list->capacity) {
        int capacity = list->capacity ? 2 * list->capacity : 8;
        void **items = reallocarray(list->items, capacity, sizeof *items);
        if (!items)
            return false;
        list->items = items;
        list->capacity = capacity;
    }
    list->items[list->count++] = item;
    return true;
}

#endif
