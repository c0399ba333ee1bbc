/* Noticing lazy work that a script has computed again and again, so that it can be kept.
 *
 * Lua's collector runs late, so a handle does not show that a script still holds an image. What
 * does show it is reuse: a node that an earlier plan computed is read by a node that none has.
 *
 * - A state feeds back: each is made from the last by the same operations, its "step". The first
 *   two that are reused show the step. From then on, the node that is one step on from the last
 *   state is kept by the first plan that needs it, in place of the states that it no longer reads.
 * - Any other reused node is kept once computing it again has cost enough.
 *
 * A kept node has a block, which later plans read. But it stays lazy, so it can still be timed, and
 * the block can be dropped when memory runs short. What reads borrowed memory is never kept. */
#ifndef LC_ENGINE_REUSE_H
#define LC_ENGINE_REUSE_H

#include "graph/walk.h"

/* Notes in each node's history that it is about to be computed. Adds to `results` the other nodes
 * that should be kept; without memory it adds fewer. */
void lc_note_reuse(const lc_graph *graph, lc_list *results);

/* Gives back the blocks of a device's kept nodes. No plan may be reading them. */
void lc_drop_kept(lc_device *device);

#endif
