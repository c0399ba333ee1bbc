/* Wavelet transforms: a pass for each level, each on the low band of the one before. */
#include "ops/convert.h"
#include "ops/geometry.h"
#include "ops/skeleton.h"

enum { MAX_LEVELS = 24 /* that can halve a side */ };

static const char *const wavelet_names[] = {
    [LC_HAAR] = "haar", [LC_5_3] = "5/3", [LC_9_7] = "9/7", NULL};

/* clang-format off */
#define WAVELET_PARAMS \
    {LC_SELF, {"name", LC_CHOICE, "the wavelet", .choices = wavelet_names}, \
     {"levels", LC_WHOLE, "1 if left out; those past a 1x1 low band change nothing", true, 1, \
      .max = INT32_MAX}}
/* clang-format on */

/* The low band after so many levels. */
static lc_shape low_band(lc_shape shape, int levels)
{
    shape.width = LC_DIV_UP(shape.width, 1 << levels);
    shape.height = LC_DIV_UP(shape.height, 1 << levels);
    return shape;
}

static int useful_levels(lc_shape shape, int asked)
{
    int levels = 0;
    while (levels < asked && LC_MAX(shape.width, shape.height) > 1 << levels)
        levels++;
    return levels;
}

/* The image in the type that the wavelet works in. */
static lc_node *to_lift(lc_call *call)
{
    lc_node *image = call->arg[0].image;
    lc_type type = call->arg[1].whole == LC_5_3 ? LC_I32 : LC_F32;
    if (type == LC_I32 && image->shape.type == LC_F32) {
        (void)lc_refuse(call,
                        "\"5/3\" is an integer transform, and the image is f32: cast it to i32, "
                        "or use \"9/7\"");
        return NULL;
    }
    return image->shape.type == type ? image : lc_cast(call, image, type);
}

/* Haar pairs a last, odd sample with itself, so its detail is 0. */
static lc_skeleton level_of(const lc_call *call, lc_skeleton_kind kind, lc_shape shape)
{
    int wavelet = call->arg[1].whole;
    int mode = wavelet != LC_HAAR        ? LC_MIRROR
               : kind == LC_SKELETON_DWT ? LC_REPLICATE
                                         : LC_CONSTANT;
    return (lc_skeleton){kind, .border = {mode, shape.width, shape.height}, .lifting = {wavelet}};
}

/* Each level's node is its low band, but the last is the whole result, into which all of them store
 * their other bands. */
static lc_status dwt(lc_call *call)
{
    lc_node *input = to_lift(call), *made[MAX_LEVELS];
    if (!input)
        return call->err->status;
    lc_shape whole = input->shape;
    int levels = useful_levels(whole, call->arg[2].whole);
    for (int i = 0; i < levels; i++) {
        lc_skeleton skeleton = level_of(call, LC_SKELETON_DWT, input->shape);
        lc_shape shape = i + 1 < levels ? low_band(whole, i + 1) : whole;
        if (!(input = made[i] = lc_skeleton_node(call, &skeleton, shape, &input, 1)))
            return call->err->status;
    }
    for (int i = 0; i < levels; i++)
        made[i]->side = input;
    return lc_give(call, input);
}

const lc_op lc_op_dwt = {
    {.name = "dwt",
     .doc = "The wavelet transform, as one image of the same size with the low bands at the top "
            "left. \"5/3\" gives i32 and is exactly reversible; \"9/7\" and \"haar\" give f32.",
     .params = WAVELET_PARAMS},
    dwt};

static lc_status idwt(lc_call *call)
{
    lc_node *all = to_lift(call), *low = NULL;
    if (!all)
        return call->err->status;
    for (int i = useful_levels(all->shape, call->arg[2].whole) - 1; i >= 0; i--) {
        lc_shape shape = low_band(all->shape, i);
        lc_skeleton skeleton = level_of(call, LC_SKELETON_IDWT, shape);
        lc_node *inputs[] = {i ? lc_crop(call, all, 0, 0, shape.width, shape.height) : all, low};
        if (!(low = lc_skeleton_node(call, &skeleton, shape, inputs, low ? 2 : 1)))
            return call->err->status;
    }
    return lc_give(call, lc_cling(lc_cast(call, low ? low : all, call->arg[0].image->shape.type)));
}

const lc_op lc_op_idwt = {{.name = "idwt",
                           .doc = "Undoes `dwt`. The result has the coefficients' type.",
                           .params = WAVELET_PARAMS},
                          idwt};

static lc_status subbands(lc_call *call)
{
    lc_node *image = call->arg[0].image;
    int level = call->arg[1].whole;
    lc_shape whole = low_band(image->shape, level - 1), low = low_band(whole, 1);
    if (whole.width == 1 || whole.height == 1)
        return lc_refuse(call,
                         "level %d of a %dx%d image splits %dx%d, and needs at least 2x2 to have "
                         "four bands",
                         level, image->shape.width, image->shape.height, whole.width, whole.height);
    for (int band = 0; band < 4; band++) {
        int x = band % 2 ? low.width : 0, y = band / 2 ? low.height : 0;
        LC_TRY(lc_give(call, lc_crop(call, image, x, y, x ? whole.width - x : low.width,
                                     y ? whole.height - y : low.height)));
    }
    return LC_OK;
}

const lc_op lc_op_subbands = {
    {.name = "subbands",
     .doc =
         "The four bands of one level of a transform, as views: top left, top right, bottom left "
         "and bottom right. `ll` holds the coarser levels.",
     .returns = "lucida.Image ll, lucida.Image hl, lucida.Image lh, lucida.Image hh",
     .params = {LC_SELF,
                {"level", LC_WHOLE, "1, the finest, if left out", true, 1, .min = 1,
                 .max = MAX_LEVELS}}},
    subbands};
