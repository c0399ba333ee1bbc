/* Where a kernel's arguments lie in a record: see stage/group.cuh. */
#ifndef LC_KERNELS_STAGE_GROUP_H
#define LC_KERNELS_STAGE_GROUP_H

#define LC_MAX_ARGUMENTS 15

/* In bytes, and all multiples of 16. */
typedef struct {
    int size;
    int offset[LC_MAX_ARGUMENTS];
} lc_record_layout;

#endif
