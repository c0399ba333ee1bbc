/* Memory that is lent to another library. That may give it back on any thread, while its own work
 * on it is still queued on a card, and even after the engine has closed. */
#ifndef LC_ENGINE_LOANS_H
#define LC_ENGINE_LOANS_H

#include "engine/engine.h"
#include "graph/node.h"

typedef struct lc_loan lc_loan;

/* Lends the block of a stored node, and retains the node. The borrower uses it on `stream`, or if
 * that is NULL, on any. NULL if out of memory. */
lc_loan *lc_lend(lc_engine *engine, lc_node *node, void *stream);

/* Call this once for each lc_lend, on any thread. */
void lc_give_back(lc_loan *loan);

/* Releases the nodes that have been given back. Later work on their memory comes after the
 * borrower's. */
void lc_collect_loans(lc_engine *engine);

/* For an engine that closes: takes the memory that is still lent away from its nodes. It is freed
 * when it is given back, and its device stays open until then. */
void lc_abandon_loans(lc_engine *engine);

/* Closes a device, or leaves that to the last of its abandoned loans. */
void lc_close_unless_lent(lc_device *device);

#endif
