/* A region grows from its roots towards the pixels in memory, newest node first, so that by the
 * time a node is decided all its readers in the region have been. */
#include "plan/region.h"

#include <limits.h>

#include "plan/map.h"

/* A skeleton keeps several rows of its input's loads in flight, beside its own window. */
enum { MAX_LOADS_BEFORE = 4 };

static int find_use(lc_region *region, lc_load load)
{
    for (int i = region->use_count - 1; i >= 0; i--)
        if (lc_same_load(&region->uses[i].load, &load))
            return i;
    region->uses[region->use_count] = (lc_use){.load = load};
    region->code += load.node->shape.channels;
    region->loads++;
    return region->use_count++;
}

static lc_use *newest_pending(lc_region *region)
{
    lc_use *newest = NULL;
    for (lc_use *use = region->uses; use < region->uses + region->use_count; use++)
        if (use->role == LC_PENDING &&
            (!newest || use->load.node->serial > newest->load.node->serial))
            newest = use;
    return newest;
}

static bool needs_coordinates(const lc_node *node)
{
    for (int i = 0; node->kind == LC_POINT && i < node->expr.count; i++)
        if (node->expr.code[i].opcode == LC_X || node->expr.code[i].opcode == LC_Y)
            return true;
    return false;
}

/* Takes in a point node or a view, unless that would pass a budget. */
static bool take_in(lc_region *region, lc_use *use, bool is_sole, int height, int max_loads)
{
    lc_node *node = use->load.node;
    lc_map map = use->load.map;
    if (node->kind == LC_VIEW && !lc_map_compose(map, node->map, height, &map))
        return false;
    int own_code = (node->kind == LC_POINT ? node->expr.count : 0) + node->input_count;
    if (region->code + own_code + node->input_count * LC_MAX_CHANNELS > LC_MAX_CODE)
        return false;

    int use_count = region->use_count, code = region->code, loads = region->loads;
    int *links = region->links + region->link_count;
    for (int i = 0; i < node->input_count; i++) {
        bool is_table = i >= node->input_count - node->table_count;
        links[i] =
            find_use(region, (lc_load){node->inputs[i], is_table ? LC_IDENTITY : map, is_table});
    }
    region->loads += needs_coordinates(node) - 1;
    if (region->loads > max_loads) {
        region->use_count = use_count;
        region->code = code;
        region->loads = loads;
        return false;
    }
    region->code += own_code;
    use->links = region->link_count;
    region->link_count += node->input_count;
    for (int i = 0; is_sole && node->kind == LC_POINT && i < node->input_count; i++)
        region->uses[links[i]].sole_readers++;
    return true;
}

static void grow(lc_region *region, const lc_region_request *request, int max_loads)
{
    region->use_count = region->link_count = region->root_count = 0;
    region->code = region->loads = 0;
    lc_map map = LC_IDENTITY;
    map.shifted = request->shifted;
    for (int i = 0; i < 2 && request->roots[i]; i++) {
        int root = find_use(region, (lc_load){request->roots[i], map, false});
        region->uses[root].sole_readers++;
        region->roots[region->root_count++] = root;
    }

    bool core_is_free = request->with_core;
    for (lc_use *use; (use = newest_pending(region));) {
        const lc_node *node = use->load.node;
        bool is_target = node == request->target;
        bool is_sole = is_target || use->sole_readers == node->readers;
        use->role = LC_LOADED;
        if (!is_target && (!request->fuse || node->wanted || use->load.is_table))
            continue;
        if (node->clings && !(core_is_free && is_sole))
            continue;
        if (node->kind == LC_SKELETON && core_is_free && is_sole &&
            (is_target || !lc_traits[node->skeleton->kind].sealed)) {
            use->role = LC_IS_CORE;
            region->loads--;
            core_is_free = false;
        } else if ((node->kind == LC_POINT || node->kind == LC_VIEW) &&
                   take_in(region, use, is_sole, request->roots[0]->shape.height, max_loads)) {
            use->role = LC_INLINED;
        }
    }
}

/* Paths that part often meet again, so the first try lets the loads overshoot on the way. */
void lc_region_grow(lc_region *region, const lc_region_request *request)
{
    grow(region, request, INT_MAX);
    int max_loads = request->target ? LC_MAX_LOADS : MAX_LOADS_BEFORE;
    if (region->loads > max_loads)
        grow(region, request, max_loads);
}
