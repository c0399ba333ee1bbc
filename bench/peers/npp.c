/* The benchmark's jobs in NPP 13. Rows are packed, and a warning counts as a failure, since most
 * mean that nothing was done. */
#include <math.h>
#include <npp.h>
#include <stdlib.h>

#include "peer.h"

#define TRY(call)                                                                                  \
    do {                                                                                           \
        NppStatus status = (call);                                                                 \
        if (status != NPP_SUCCESS)                                                                 \
            return status;                                                                         \
    } while (0)

static NppStreamContext context;
static const NppiPoint origin = {0, 0};

void peer_prepare(void)
{
    struct cudaDeviceProp card;
    peer_check(cudaGetDeviceProperties(&card, 0));
    context = (NppStreamContext){.nMultiProcessorCount = card.multiProcessorCount,
                                 .nMaxThreadsPerMultiProcessor = card.maxThreadsPerMultiProcessor,
                                 .nMaxThreadsPerBlock = card.maxThreadsPerBlock,
                                 .nSharedMemPerBlock = card.sharedMemPerBlock,
                                 .nCudaDevAttrComputeCapabilityMajor = card.major,
                                 .nCudaDevAttrComputeCapabilityMinor = card.minor};
}

static NppiSize square(int side)
{
    return (NppiSize){side, side};
}

static NppiRect whole(int side)
{
    return (NppiRect){0, 0, side, side};
}

static int grey_rgba(const peer_images *im)
{
    int n = im->side;
    return nppiRGBToGray_8u_AC4C1R_Ctx(im->source, 4 * n, im->result, n, square(n), context);
}

static int grey(const peer_images *im)
{
    int n = im->side;
    return nppiRGBToGray_8u_C3C1R_Ctx(im->source, 3 * n, im->result, n, square(n), context);
}

static int grey_darken(const peer_images *im)
{
    TRY(grey(im));
    return nppiMulC_8u_C1IRSfs_Ctx(154, im->result, im->side, square(im->side), 8, context);
}

static int split_rows(const peer_images *im)
{
    int n = im->side;
    const Npp32s *from = (const Npp32s *)im->source;
    Npp32s *to = (Npp32s *)im->result;
    NppiSize half = {n, n / 2};
    TRY(nppiCopy_32s_C1R_Ctx(from, 8 * n, to, 4 * n, half, context));
    return nppiCopy_32s_C1R_Ctx(from + n, 8 * n, to + (size_t)n * (n / 2), 4 * n, half, context);
}

static int blur_one(const Npp8u *from, Npp8u *to, int n)
{
    return nppiFilterGaussBorder_8u_C1R_Ctx(from, n, square(n), origin, to, n, square(n),
                                            NPP_MASK_SIZE_5_X_5, NPP_BORDER_REPLICATE, context);
}

static int blur_three(const peer_images *im, NppiMaskSize mask)
{
    int n = im->side;
    return nppiFilterGaussBorder_8u_C3R_Ctx(im->source, 3 * n, square(n), origin, im->result, 3 * n,
                                            square(n), mask, NPP_BORDER_REPLICATE, context);
}

static int blur5_grey(const peer_images *im)
{
    return blur_one(im->source, im->result, im->side);
}

static int blur5(const peer_images *im)
{
    return blur_three(im, NPP_MASK_SIZE_5_X_5);
}

static int blur13(const peer_images *im)
{
    return blur_three(im, NPP_MASK_SIZE_13_X_13);
}

/* This call has no border rule, which favours NPP. At the top and bottom it reads past the image,
 * into the spare rows around `source`. */
static int median(const peer_images *im, int radius)
{
    static void *scratch;
    static Npp32u scratch_size;
    int n = im->side;
    NppiSize window = square(2 * radius + 1);
    Npp32u needed;
    TRY(nppiFilterMedianGetBufferSize_8u_C1R_Ctx(square(n), window, &needed, context));
    if (needed > scratch_size) { /* only in the warm-up */
        peer_check(cudaFree(scratch));
        peer_check(cudaMalloc(&scratch, needed));
        scratch_size = needed;
    }
    return nppiFilterMedian_8u_C1R_Ctx(im->source, n, im->result, n, square(n), window,
                                       (NppiPoint){radius, radius}, scratch, context);
}

static int median3(const peer_images *im)
{
    return median(im, 1);
}

static int median5(const peer_images *im)
{
    return median(im, 2);
}

static int median15(const peer_images *im)
{
    return median(im, 7);
}

/* Its sigmas are half the radius and 25 levels. */
static int bilateral(const peer_images *im, int radius)
{
    int n = im->side;
    return nppiFilterBilateralGaussBorder_8u_C1R_Ctx(
        im->source, n, square(n), origin, im->result, n, square(n), radius, 1, 25 * 25,
        (float)(radius * radius) / 4, NPP_BORDER_REPLICATE, context);
}

static int bilateral5(const peer_images *im)
{
    return bilateral(im, 2);
}

static int bilateral7(const peer_images *im)
{
    return bilateral(im, 3);
}

static int bilateral9(const peer_images *im)
{
    return bilateral(im, 4);
}

static int demosaic(const peer_images *im)
{
    int n = im->side;
    return nppiCFAToRGB_8u_C1C3R_Ctx(im->source, n, square(n), whole(n), im->result, 3 * n,
                                     NPPI_BAYER_RGGB, NPPI_INTER_UNDEFINED, context);
}

static int demosaic_u16(const peer_images *im)
{
    int n = im->side;
    return nppiCFAToRGB_16u_C1C3R_Ctx((const Npp16u *)im->source, 2 * n, square(n), whole(n),
                                      (Npp16u *)im->result, 6 * n, NPPI_BAYER_RGGB,
                                      NPPI_INTER_UNDEFINED, context);
}

static int resize(const peer_images *im, double scale, int filter)
{
    int n = im->side, m = (int)(n * scale);
    return nppiResize_8u_C3R_Ctx(im->source, 3 * n, square(n), whole(n), im->result, 3 * m,
                                 square(m), whole(m), filter, context);
}

static int quarter_box(const peer_images *im)
{
    return resize(im, 0.25, NPPI_INTER_SUPER);
}

static int quarter_lanczos(const peer_images *im)
{
    return resize(im, 0.25, NPPI_INTER_LANCZOS);
}

static int shrink(const peer_images *im)
{
    return resize(im, 0.37, NPPI_INTER_LANCZOS);
}

static int enlarge(const peer_images *im)
{
    return resize(im, 2, NPPI_INTER_LANCZOS);
}

static int transpose(const peer_images *im)
{
    int n = im->side;
    return nppiTranspose_8u_C3R_Ctx(im->source, 3 * n, im->result, 3 * n, square(n), context);
}

static int edges(const peer_images *im)
{
    int n = im->side;
    Npp8u *a = im->result, *b = im->result + im->size;
    TRY(grey(im));
    TRY(blur_one(a, b, n));
    TRY(nppiGradientVectorSobelBorder_8u16s_C1R_Ctx(
        b, n, square(n), origin, NULL, 0, NULL, 0, (Npp16s *)a, 2 * n, NULL, 0, square(n),
        NPP_MASK_SIZE_3_X_3, nppiNormL2, NPP_BORDER_REPLICATE, context));
    return nppiCompareC_16s_C1R_Ctx((Npp16s *)a, 2 * n, 40, b, n, square(n), NPP_CMP_GREATER,
                                    context);
}

/* Less work than lucida's chain, which takes the magnitude of two masks. */
static int edges_one_mask(const peer_images *im)
{
    int n = im->side;
    Npp8u *a = im->result, *b = im->result + im->size;
    TRY(grey(im));
    TRY(blur_one(a, b, n));
    TRY(nppiFilterSobelHorizBorder_8u_C1R_Ctx(b, n, square(n), origin, a, n, square(n),
                                              NPP_BORDER_REPLICATE, context));
    return nppiCompareC_8u_C1R_Ctx(a, n, 40, b, n, square(n), NPP_CMP_GREATER, context);
}

static int warp(const peer_images *im)
{
    int n = im->side;
    const double turn[2][3] = {{0.985, -0.174, 0.0945 * n}, {0.174, 0.985, -0.0795 * n}};
    return nppiWarpAffine_8u_C3R_Ctx(im->source, square(n), 3 * n, whole(n), im->result, 3 * n,
                                     whole(n), turn, NPPI_INTER_LINEAR, context);
}

/* The mask of `work.blobs` in bench/work.lua, on the card. It is made in the warm-up. */
static const Npp8u *blobs(int n)
{
    static void *mask;
    if (mask)
        return mask;
    Npp8u *host = malloc((size_t)n * n);
    if (!host)
        abort();
    peer_check(cudaMalloc(&mask, (size_t)n * n));
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++) {
            double wave = sin(0.11 * x + 2 * sin(0.031 * y)) * sin(0.13 * y + 2 * sin(0.023 * x));
            host[(size_t)y * n + x] = wave > 0.2 ? 255 : 0;
        }
    peer_check(cudaMemcpy(mask, host, (size_t)n * n, cudaMemcpyHostToDevice));
    free(host);
    return mask;
}

static int canny_of(const Npp8u *image, const peer_images *im, Npp16s low, Npp16s high)
{
    static void *scratch;
    int n = im->side, size;
    if (!scratch) { /* only in the warm-up */
        TRY(nppiFilterCannyBorderGetBufferSize(square(n), &size));
        peer_check(cudaMalloc(&scratch, size));
    }
    return nppiFilterCannyBorder_8u_C1R_Ctx(image, n, square(n), origin, im->result, n, square(n),
                                            NPP_FILTER_SOBEL, NPP_MASK_SIZE_3_X_3, low, high,
                                            nppiNormL2, NPP_BORDER_REPLICATE, scratch, context);
}

static int canny(const peer_images *im)
{
    return canny_of(blobs(im->side), im, 50, 150);
}

static int canny_noise(const peer_images *im)
{
    return canny_of(im->source, im, 200, 600);
}

static int distance(const peer_images *im)
{
    static void *scratch;
    int n = im->side;
    if (!scratch) { /* only in the warm-up */
        size_t size;
        TRY(nppiDistanceTransformPBAGetBufferSize(square(n), &size));
        peer_check(cudaMalloc(&scratch, size));
    }
    return nppiDistanceTransformPBA_8u32f_C1R_Ctx((Npp8u *)blobs(n), n, 0, 0, NULL, 0, NULL, 0,
                                                  NULL, 0, (Npp32f *)im->result, 4 * n, square(n),
                                                  scratch, context);
}

/* The statistics put their figures at the start of `result`, and use its end as scratch memory. */
static int fetch_figures(const peer_images *im, size_t size)
{
    char figures[1024];
    return (int)cudaMemcpy(figures, im->result, size, cudaMemcpyDeviceToHost);
}

/* NPP has neither Otsu's level nor percentiles, so their job is just the histogram. */
static int histogram(const peer_images *im)
{
    int n = im->side;
    TRY(nppiHistogramEven_8u_C1R_Ctx(im->source, n, square(n), (Npp32s *)im->result, 257, 0, 256,
                                     im->result + im->size, context));
    return fetch_figures(im, 256 * sizeof(Npp32s));
}

static int masked_stats(const peer_images *im)
{
    int n = im->side;
    Npp8u *out = im->result, *scratch = im->result + im->size;
    TRY(nppiMean_StdDev_8u_C1MR_Ctx(im->source, n, blobs(n), n, square(n), scratch, (Npp64f *)out,
                                    (Npp64f *)(out + 8), context));
    TRY(nppiMinMaxIndx_8u_C1MR_Ctx(im->source, n, blobs(n), n, square(n), out + 32, out + 33,
                                   (NppiPoint *)(out + 16), (NppiPoint *)(out + 24), scratch,
                                   context));
    return fetch_figures(im, 34);
}

const peer_job peer_jobs[] = {{"grey_rgba", grey_rgba},
                              {"grey", grey},
                              {"grey_darken", grey_darken},
                              {"split_rows", split_rows},
                              {"blur5_grey", blur5_grey},
                              {"blur5", blur5},
                              {"blur13", blur13},
                              {"median3", median3},
                              {"median5", median5},
                              {"median15", median15},
                              {"bilateral5", bilateral5},
                              {"bilateral7", bilateral7},
                              {"bilateral9", bilateral9},
                              {"demosaic", demosaic},
                              {"demosaic_u16", demosaic_u16},
                              {"quarter_box", quarter_box},
                              {"quarter_lanczos", quarter_lanczos},
                              {"shrink", shrink},
                              {"enlarge", enlarge},
                              {"transpose", transpose},
                              {"edges", edges},
                              {"edges_one_mask", edges_one_mask},
                              {"warp", warp},
                              {"otsu", histogram},
                              {"percentile", histogram},
                              {"masked_stats", masked_stats},
                              {"canny", canny},
                              {"distance", distance},
                              {"canny_noise", canny_noise},
                              {0}};
