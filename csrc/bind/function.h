/* Calling into lucida from Lua. A function is one of the op table, or one written here because it
 * reads or makes Lua values; both have their arguments checked and their errors raised alike. */
#ifndef LC_BIND_FUNCTION_H
#define LC_BIND_FUNCTION_H

#include "bind/state.h"
#include "ops/point.h"

/* Its results are what it pushes, then the images that it gives. It may be run twice, if memory
 * ran out the first time. Whatever it holds must belong to the call's scope: Lua may raise. */
typedef struct {
    lc_signature signature;
    lc_status (*run)(lua_State *L, lc_call *call);
} lc_lua_function;

/* One of `op` and `function` is NULL. Without a group it is for lucida's own Lua code only. */
typedef struct {
    const lc_op *op;
    const lc_lua_function *function;
    const char *group;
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

void lc_open_scopes(lua_State *L, int state_index);
void lc_push_function(lua_State *L, int state_index, const lc_entry *entry);

/* Pushes and returns the reason why a function with these forbidden needs is refused. */
const char *lc_restriction(lua_State *L, int needs);

/* Set a field of the table on top. */
void lc_set_integer(lua_State *L, const char *name, int64_t value);
void lc_set_number(lua_State *L, const char *name, double value);
void lc_set_string(lua_State *L, const char *name, const char *value);
void lc_set_boolean(lua_State *L, const char *name, bool value);

#endif
