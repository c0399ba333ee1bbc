#ifndef LC_WINDOW_PRUNE_H
#define LC_WINDOW_PRUNE_H

#include "window/program.h"

/* Drops the instructions, parameters and planes that no output needs, puts the planes in the order
 * of their levels, and works out each one's reach. False if out of memory. */
bool lc_prune_window(lc_window_program *program, lc_arena *arena);

#endif
