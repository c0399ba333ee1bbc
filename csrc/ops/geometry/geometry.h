/* Nodes that move pixels without changing them. Each function returns NULL on failure, and also if
 * an image given to it is NULL. */
#ifndef LC_OPS_GEOMETRY_GEOMETRY_H
#define LC_OPS_GEOMETRY_GEOMETRY_H

#include "ops/point.h"

extern const char *const lc_direction_names[];
enum { LC_HORIZONTAL, LC_VERTICAL };

/* A view changes coordinates only, so it fuses into whatever reads it. */
lc_node *lc_view(lc_call *call, lc_node *image, int width, int height, lc_map map);
lc_node *lc_crop(lc_call *call, lc_node *image, int x, int y, int width, int height);
lc_node *lc_flip(lc_call *call, lc_node *image, int direction);
lc_node *lc_transpose(lc_call *call, lc_node *image);

/* Refuses parts whose types, channels or sides do not go together. */
lc_node *lc_assemble(lc_call *call, lc_node *const *parts, int count, lc_layout layout);

#endif
