#include "skeletons/filters/weights.h"

void lc_round_weights(const double *weights, int count, lc_combine combine, float *out)
{
    double error = 0;
    int smallest = 0;
    for (int i = 0; i < count; i++) {
        out[i] = fabs(weights[i]) < 1e-12 ? 0 : (float)(weights[i] + error);
        error += combine == LC_DOUBLE_SUM ? weights[i] - out[i] : 0;
        smallest = out[smallest] == 0 || (out[i] != 0 && fabsf(out[i]) < fabsf(out[smallest]))
                       ? i
                       : smallest;
    }
    out[smallest] = (float)(out[smallest] + error);
}
