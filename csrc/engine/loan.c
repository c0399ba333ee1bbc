#include "engine/loan.h"

#include "cuda/cuda.h"

lc_status lc_follow(lc_device *device, void *stream, lc_error *err)
{
    return stream ? lc_cuda_order(device, stream, false, err) : LC_OK;
}

lc_status lc_lead(lc_device *device, void *stream, lc_error *err)
{
    return stream ? lc_cuda_order(device, stream, true, err) : LC_OK;
}

lc_status lc_loan_copy(lc_node *node, uintptr_t address, lc_error *err)
{
    const lc_loan *loan = node->loan;
    lc_rows to = {address, lc_pitch(node->shape)}, from = {loan->block.address, loan->pitch};
    LC_TRY(lc_follow(node->device, loan->stream, err));
    node->busy_until = ++node->device->clock;
    LC_TRY(lc_cuda_copy_rows(node->device, to, from, node->shape, err));
    return lc_lead(node->device, loan->stream, err);
}

typedef struct {
    lc_status status;
    lc_error *err;
} outcome;

static void fetch(void *context, lc_node *node, size_t bytes)
{
    (void)bytes;
    outcome *out = context;
    lc_loan *loan = node->loan;
    if (!loan || loan->copy || out->status != LC_OK)
        return;
    out->status = lc_pool_take(node->device, lc_padded_size(node->shape), &loan->copy, out->err);
    if (out->status == LC_OK)
        out->status = lc_loan_copy(node, loan->copy->address, out->err);
}

lc_status lc_loans_fetch(const lc_pass *pass, lc_error *err)
{
    outcome out = {LC_OK, err};
    if (!pass->target->device->is_host)
        lc_pass_reads(pass, fetch, &out);
    return out.status;
}

static void drop(void *context, lc_node *node, size_t bytes)
{
    (void)context, (void)bytes;
    if (node->loan) {
        lc_pool_give(node->loan->copy);
        node->loan->copy = NULL;
    }
}

void lc_loans_drop(const lc_pass *pass)
{
    lc_pass_reads(pass, drop, NULL);
}
