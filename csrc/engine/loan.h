/* Reading borrowed memory. The CPU's passes read it where it is. A GPU's kernels need aligned rows
 * with slack around them, so they read a copy that is made on the card for each plan. */
#ifndef LC_ENGINE_LOAN_H
#define LC_ENGINE_LOAN_H

#include "plan/pass.h"

/* The device's later work waits for a host's stream; the stream's later work waits for the
 * device. Neither does anything with a NULL stream. */
lc_status lc_follow(lc_device *device, void *stream, lc_error *err);
lc_status lc_lead(lc_device *device, void *stream, lc_error *err);

/* Starts copying a borrowed node on a GPU to `address`, with the usual pitch. */
lc_status lc_loan_copy(lc_node *node, uintptr_t address, lc_error *err);

/* Makes the copies that a pass reads, unless an earlier pass has; and gives them back. */
lc_status lc_loans_fetch(const lc_pass *pass, lc_error *err);
void lc_loans_drop(const lc_pass *pass);

#endif
