/* The scale of a u8 resize chooses its kernel, by the groups of taps that it needs. A kernel with
 * more groups gives the rest weights of 0, so it serves any milder scale too. */
#include "lower/alike.h"

#include "fixed/separable.h"
#include "skeletons/list.h"

enum { MOST_RESIZES = 8 }; /* in one plan; further ones keep their own kernels */

/* Lists the params of a plan's resizes that could take more groups, and returns how many. */
static int list_resizes(const lc_plan *plan, lc_separable *found[MOST_RESIZES])
{
    int count = 0;
    for (const lc_task *task = plan->tasks.newest; task && count < MOST_RESIZES; task = task->older)
        if (task->kind == LC_TASK_SKELETON && task->skeleton == &lc_skeleton_fixed_resize &&
            lc_is_small(task->shape.width, task->shape.height) &&
            !((const lc_separable *)task->params)->is_steep)
            found[count++] = task->params;
    return count;
}

/* The pairs of groups that lower/fixed.c chooses from rise on both axes together, so the most of
 * each is one of those pairs. */
void lc_make_alike(lc_plan *plans, int count)
{
    int across[MOST_RESIZES] = {0}, down[MOST_RESIZES] = {0};
    lc_separable *resizes[MOST_RESIZES];
    for (int p = 0; p < count; p++) {
        for (int i = list_resizes(&plans[p], resizes) - 1; i >= 0; i--) {
            across[i] = LC_MAX(across[i], resizes[i]->across.groups);
            down[i] = LC_MAX(down[i], resizes[i]->down.groups);
        }
    }
    for (int p = 0; p < count; p++) {
        for (int i = list_resizes(&plans[p], resizes) - 1; i >= 0; i--) {
            resizes[i]->across.groups = across[i];
            resizes[i]->down.groups = down[i];
            resizes[i]->any_shift = true;
        }
    }
}
