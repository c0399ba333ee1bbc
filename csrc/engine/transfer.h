/* Pixels between the host and a node's device. These compute the node if need be, and wait. */
#ifndef LC_ENGINE_TRANSFER_H
#define LC_ENGINE_TRANSFER_H

#include "engine/engine.h"
#include "graph/node.h"

/* Fills `into`, which has the node's shape. */
lc_status lc_download(lc_engine *engine, lc_node *node, const lc_pixels *into, lc_error *err);

/* Likewise for a lazy node of one row, whose last pass stores each 8 bytes once and reads none. It
 * is quicker if the row is short, and may leave the node lazy. */
lc_status lc_download_words(lc_engine *engine, lc_node *node, const lc_pixels *into, lc_error *err);

/* The channels of the pixel at (x, y), which is inside. */
lc_status lc_read_pixel(lc_engine *engine, lc_node *node, int x, int y,
                        double values[LC_MAX_CHANNELS], lc_error *err);

#endif
