/* A tensor as scripts hold it: the userdata that `lc.stack` returns. */
#ifndef LC_BIND_TENSORS_TENSOR_H
#define LC_BIND_TENSORS_TENSOR_H

#include "bind/function.h"

typedef struct {
    lc_tensor tensor;
    /* NULL once freed. This node is only a buffer: its block is the tensor, whatever its shape. */
    lc_node *memory;
} lc_held_tensor;

/* The options of `lc.stack`. A type's size is 1 << its index. */
extern const char *const lc_tensor_types[], *const lc_tensor_layouts[];

/* The first parameter of a tensor's methods. */
#define LC_TENSOR_SELF                                                                             \
    {                                                                                              \
        "tensor", LC_ANY                                                                           \
    }

/* Pushes a tensor with a new reference to its memory. */
void lc_push_tensor(lua_State *L, lc_held_tensor held);

/* Reads the call's first argument, whose memory the call then retains. */
lc_status lc_read_tensor(lua_State *L, lc_call *call, lc_held_tensor *out);

/* A node whose block has `size` bytes, and which the call owns; NULL on failure. */
lc_node *lc_add_buffer(lc_call *call, lc_device *device, size_t size);

extern const lc_lua_function lc_tensor_bytes, lc_tensor_save, lc_tensor_pointer, lc_tensor_dlpack;

#endif
