/* Any rectangle of taps: the other half of a wide blur, or a large matrix.
 *
 * Work     A warp makes 256 results of one row, 8 to a lane. For each row of taps, 64 at a time, it
 *          lays the input out in shared memory, a plane for each channel; two 16-byte reads from
 *          there then feed 64 multiply-adds.
 * Launch   Any grid; blocks of up to THREADS whose x is a multiple of 32. */
#include "border.cuh"
#include "combine.cuh"
#include "cover.cuh"

constexpr int C = Before::channels, RUN = LC_TAP_GROUP, CHUNK = 64, QUADS = (32 * RUN + CHUNK) / 4;
constexpr bool SUMS = COMBINE == LC_SUM || COMBINE == LC_DOUBLE_SUM;
typedef Combine<COMBINE, SUMS && FINITE> Taps;
typedef Before::Value Value;

/* Lanes read every second group of four, so even and odd groups lie apart, on other banks. */
struct Line {
    uint4 quads[C][2][QUADS / 2 + 4];

    LC_METHOD void write(int quad, const Value (&v)[4 * C])
    {
#pragma unroll
        for (int c = 0; c < C; c++)
            quads[c][quad % 2][quad / 2] = uint4{to_bits(v[c]), to_bits(v[C + c]),
                                                 to_bits(v[2 * C + c]), to_bits(v[3 * C + c])};
    }

    LC_METHOD void read(int c, int run, Value *v) const
    {
        uint4 a = quads[c][0][run], b = quads[c][1][run];
        const unsigned bits[] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w};
#pragma unroll
        for (int i = 0; i < RUN; i++)
            from_bits(bits[i], v[i]);
    }
};

LC_INLINE void take_taps(const Line &line, const lc_source &table, int at, int runs,
                         Taps::Total (&total)[RUN * C])
{
#pragma unroll
    for (int c = 0; c < C; c++) {
        Value v[2 * RUN];
        line.read(c, lane_index(), v + RUN);
#pragma unroll 2
        for (int run = 0; run < runs; run++) {
            float weights[RUN];
            read_weights(table, at + run * RUN, weights);
#pragma unroll
            for (int i = 0; i < RUN; i++)
                v[i] = v[RUN + i];
            line.read(c, lane_index() + run + 1, v + RUN);
#pragma unroll
            for (int k = 0; k < RUN * RUN; k++)
                total[k % RUN * C + c] =
                    Taps::step(total[k % RUN * C + c], weights[k / RUN], v[k % RUN + k / RUN]);
        }
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_rows(const After after, const lc_target target, const lc_cover cover,
                const Before before, const lc_skeleton skeleton, const lc_source table)
{
    __shared__ Line lines[THREADS / 32];
    Line &line = lines[(threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) / 32];
    const lc_filter &filter = skeleton.filter;
    int taps = (2 * filter.x_radius + RUN) / RUN * RUN;

    for_each_piece(cover, [&](int column, int y) {
        int left = (column - lane_index()) * RUN;
        Taps::Total total[RUN * C];
#pragma unroll
        for (int k = 0; k < RUN * C; k++)
            total[k] = Taps::start();
#pragma unroll 1
        for (int j = 0; j <= 2 * filter.y_radius; j++) {
#pragma unroll 1
            for (int first = 0; first < taps; first += CHUNK) {
                int runs = min(taps - first, CHUNK) / RUN;
                int quads = (min(target.width - left + RUN - 1, 32 * RUN) / RUN + runs) * 2;
#pragma unroll 1
                for (int quad = lane_index(); quad < quads; quad += 32) {
                    Value v[4 * C] = {};
                    evaluate_bordered<4>(before, skeleton.border.mode, skeleton.border,
                                         left - filter.x_radius + first + 4 * quad,
                                         y - filter.y_radius + j, v);
                    line.write(quad, v);
                }
                __syncwarp();
                if (column * RUN < target.width)
                    take_taps(line, table, j * taps + first, runs, total);
                __syncwarp();
            }
        }
        Choose<SUMS, float, Value>::Type out[RUN * C];
#pragma unroll
        for (int k = 0; k < RUN * C; k++)
            Taps::end(total[k], out[k]);
        finish<RUN, 32>(after, target, column * RUN, y, out);
    });
}
