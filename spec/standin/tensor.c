/* The tensor cores' product of bytes, as PTX defines mma.m16n8k32. */
#include "standin.h"

static unsigned long long pair(unsigned low, unsigned high)
{
    return (unsigned long long)high << 32 | low;
}

/* The 32 bytes that the four lanes of a group hold. */
static void unpack(const standin_lanes *lanes, unsigned group, int is_signed, short out[32])
{
    const unsigned char *bytes = (const unsigned char *)&lanes->value[4 * group];
    for (int k = 0; k < 32; k++)
        out[k] = (short)(is_signed ? (signed char)bytes[k] : bytes[k]);
}

void standin_multiply(int *d, unsigned a0, unsigned a1, unsigned a2, unsigned a3, unsigned b0,
                      unsigned b1, int signed_a, int signed_b)
{
    standin_lanes upper, lower, columns;
    standin_gather(~0u, pair(a0, a2), &upper);
    standin_gather(~0u, pair(a1, a3), &lower);
    standin_gather(~0u, pair(b0, b1), &columns);
    if (columns.present != ~0u)
        standin_fault(CUDA_ERROR_ILLEGAL_INSTRUCTION, "mma needs all the lanes of a warp");
    short row[2][32], column[2][32];
    for (int i = 0; i < 2; i++) {
        unpack(i ? &lower : &upper, standin_lane / 4, signed_a, row[i]);
        unpack(&columns, standin_lane % 4 * 2 + i, signed_b, column[i]);
    }
    for (int i = 0; i < 4; i++) {
        int total = 0;
        for (int k = 0; k < 32; k++)
            total += row[i / 2][k] * column[i % 2][k];
        d[i] = (int)((unsigned)d[i] + total);
    }
}
