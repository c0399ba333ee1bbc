/* How Lua calls into lucida. There are two sorts of function: an lc_op from the op table, which
 * only makes nodes, and an lc_lua_function, which is written in bind/ because it reads or makes Lua
 * values, or has a body in Lua. One dispatcher checks the arguments and raises the errors of both.
 */
#ifndef LC_BIND_FUNCTION_H
#define LC_BIND_FUNCTION_H

#include "bind/fields.h"
#include "bind/state.h"
#include "ops/point.h"

/* The function returns to Lua the values that `run` pushes, followed by the images that it adds
 * with lc_add_result. If `run` fails for lack of memory, it is run once more after a garbage
 * collection. Any Lua call may raise an error and never return, so whatever `run` holds must belong
 * to the call's scope. */
typedef struct {
    lc_signature signature;
    lc_status (*run)(lua_State *L, lc_call *call);
} lc_lua_function;

/* A function that Lua can call. Exactly one of `op` and `function` is set. */
typedef struct {
    const lc_op *op;
    const lc_lua_function *function;
    const char *group; /* its heading in the docs; NULL if only lucida's own Lua code calls it */
} lc_entry;

/* Ends with an empty entry. */
extern const lc_entry lc_entries[];

static inline const lc_signature *lc_entry_signature(const lc_entry *entry)
{
    return entry->op ? &entry->op->signature : entry->function ? &entry->function->signature : NULL;
}

static inline bool lc_is_method(const lc_signature *signature)
{
    return (signature->params[0].accepts & (LC_IMAGE | LC_MANY)) == LC_IMAGE;
}

/* The entry whose `run` is running. */
static inline const lc_entry *lc_running_entry(lua_State *L)
{
    return lua_touserdata(L, lua_upvalueindex(2));
}

/* Makes the metatable of scopes. `state_index` is where the lc_state is on the stack. */
void lc_open_scopes(lua_State *L, int state_index);

/* Pushes the Lua function that calls `entry`. */
void lc_push_function(lua_State *L, int state_index, const lc_entry *entry);

/* Pushes and returns the message that refuses a function, given those of its LC_NEEDS_ bits that
 * are forbidden. */
const char *lc_restriction(lua_State *L, int needs);

#endif
