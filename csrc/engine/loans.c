#include "engine/loans.h"

struct lc_loan {
    struct lc_loan *next; /* in the engine's list */
    atomic_int holders;   /* the borrowers, and the engine until it closes */
    lc_node *node;
    void *stream;
    lc_block block; /* a copy of the node's, which outlasts it */
};

/* A node has one loan, however often it is lent. */
lc_loan *lc_lend(lc_engine *engine, lc_node *node, void *stream)
{
    lc_loan *loan = engine->loans;
    while (loan && loan->node != node)
        loan = loan->next;
    if (!loan) {
        if (!(loan = malloc(sizeof *loan)))
            return NULL;
        *loan = (lc_loan){engine->loans, 1, lc_retain(node), stream, *node->block};
        engine->loans = loan;
    }
    if (loan->stream != stream)
        loan->stream = NULL;
    loan->holders++;
    return loan;
}

/* Puts the device's later work after the borrower's. If that fails, the device is lost, and nothing
 * runs on it any more. */
static void follow_borrower(const lc_loan *loan)
{
    lc_device *device = loan->block.device;
    lc_error ignored;
    if (device->is_host)
        return;
    if (!loan->stream || lc_wait_for_stream(device, loan->stream, &ignored) != LC_OK)
        device->backend->wait_for_everyone(device, &ignored);
}

void lc_close_unless_lent(lc_device *device)
{
    if (device->abandoned_loans-- == 0)
        device->backend->close(device);
}

void lc_give_back(lc_loan *loan)
{
    if (--loan->holders > 0)
        return;
    lc_device *device = loan->block.device;
    loan->stream = NULL; /* ordering with a stream uses an event, which threads cannot share */
    follow_borrower(loan);
    device->backend->release(device, loan->block.address, loan->block.capacity);
    free(loan);
    lc_close_unless_lent(device);
}

void lc_collect_loans(lc_engine *engine)
{
    for (lc_loan **link = &engine->loans, *loan; (loan = *link);) {
        if (loan->holders > 1) {
            link = &loan->next;
            continue;
        }
        *link = loan->next;
        follow_borrower(loan);
        lc_release(loan->node);
        free(loan);
    }
}

void lc_abandon_loans(lc_engine *engine)
{
    for (lc_loan *loan; (loan = engine->loans);) {
        engine->loans = loan->next;
        free(loan->node->block);
        loan->node->block = NULL;
        loan->block.device->abandoned_loans++;
        lc_give_back(loan);
    }
}
