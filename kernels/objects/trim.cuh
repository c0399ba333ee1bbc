/* Keeps only some bytes of each label's record (totals.h). With many objects, fetching the records
 * takes longer than making them, and most of their bytes are known beforehand.
 *
 * Traffic  The records once, and about half as much again.
 * Work     A thread makes one word of the result.
 * Launch   Any. */
#include "objects/totals.h"
#include "stage/cover.cuh"
#include "stage/stage.cuh"

extern "C" __global__ void lucida_trim(const After, const lc_target target, const lc_work_size work,
                                       const Before before, const lc_step_args,
                                       const lc_trim_params p)
{
    for_each_item(work, [&](int column, int row) {
        const u8 *record = row_address(before.source[0].address, before.source[0].pitch, row);
        unsigned offsets = p.offsets[column], word = 0;
#pragma unroll
        for (int shift = 0; shift < 32; shift += 8)
            word |= (unsigned)__ldg(record + (offsets >> shift & 255)) << shift;
        ((unsigned *)row_address(target.address, target.pitch, row))[column] = word;
    });
}
