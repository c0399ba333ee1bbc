/* Computing only what a crop needs.
 *
 * A task that is read only by crops, or by tasks that are themselves cropped, is "cropped": its
 * `area` is the smallest rectangle that holds all that its readers need. Coordinates stay those of
 * the whole image until a pass loads or stores the area. Whether a task is cropped depends on the
 * kinds of its readers and never on their numbers, so moving a crop compiles no new kernel. */
#ifndef LC_PLAN_CROP_H
#define LC_PLAN_CROP_H

#include "plan/pass.h"

/* Sets `area`, `is_cropped` and `input_area` of each task, which start as whole. An area is empty
 * if nothing needs the task. */
void lc_crop_tasks(const lc_tasks *tasks);

/* The part of an assembly's input that lies in the assembly's area, which may be empty, and where
 * in that area it goes. For LC_ACROSS and LC_DOWN, the input begins at column or row `start`. */
lc_rect lc_assembly_part(const lc_task *assembly, int input, int start, lc_placement *placement);

/* An input's width in an LC_ACROSS assembly, or its height in an LC_DOWN one. */
static inline int lc_assembly_length(const lc_task *assembly, int input)
{
    lc_shape shape = assembly->inputs[input]->shape;
    return assembly->layout == LC_ACROSS ? shape.width : shape.height;
}

#endif
