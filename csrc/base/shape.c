#include "base/shape.h"

const char *const lc_type_names[] = {"u8", "u16", "i32", "f32", NULL};

double lc_nearest_in_type(double value, lc_type type)
{
    if (lc_types[type].is_float)
        return (float)value;
    if (isnan(value))
        return 0;
    double lowest = lc_types[type].lowest;
    return rint(fmin(fmax(value, lowest), lc_types[type].white)) + 0.0; /* adding 0 drops a -0 */
}

double lc_sample_get(const void *row, lc_type type, size_t index)
{
    switch (type) {
    case LC_U8: return ((const uint8_t *)row)[index];
    case LC_U16: return ((const uint16_t *)row)[index];
    case LC_I32: return ((const int32_t *)row)[index];
    default: return ((const float *)row)[index];
    }
}

void lc_sample_set(void *row, lc_type type, size_t index, double value)
{
    value = lc_nearest_in_type(value, type);
    switch (type) {
    case LC_U8: ((uint8_t *)row)[index] = (uint8_t)value; break;
    case LC_U16: ((uint16_t *)row)[index] = (uint16_t)value; break;
    case LC_I32: ((int32_t *)row)[index] = (int32_t)value; break;
    default: ((float *)row)[index] = (float)value;
    }
}
