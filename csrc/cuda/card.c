#include "cuda/card.h"

#include "cuda/driver.h"
#include "device/device.h"

const lc_card lc_reference_card = {
    .name = "H100 SXM",
    .memory_bytes = (size_t)80 << 30,
    .major = 9,
    .minor = 0,
    .sms = 132,
    .threads_per_sm = 2048,
    .blocks_per_sm = 32,
    .registers_per_sm = LC_REFERENCE_REGISTERS,
    .shared_per_sm = 228 << 10,
    .shared_per_block = LC_REFERENCE_SHARED_BYTES,
    .shared_reserved = 1 << 10,
    .l2_bytes = 50 << 20,
    .clock_khz = 1980000,
    .memory_clock_khz = 2619000,
    .bus_bits = 5120,
};

lc_status lc_card_read(int index, lc_card *out, lc_error *err)
{
    LC_TRY(lc_driver_usable(err));
    int version = 0;
    CUresult result = lc_cu.device(&out->handle, index);
    result = result ? result : lc_cu.version(&version);
    result = result ? result : lc_cu.device_name(out->name, sizeof out->name, out->handle);
    result = result ? result : lc_cu.device_memory(&out->memory_bytes, out->handle);
#define FACT(field, attribute) {&out->field, LC_CU_DEVICE_ATTRIBUTE_##attribute},
    const struct {
        int *field;
        CUdevice_attribute attribute;
    } facts[] = {LC_CARD_FACTS(FACT)};
    for (size_t i = 0; result == 0 && i < sizeof facts / sizeof *facts; i++)
        result = lc_cu.device_attribute(facts[i].field, facts[i].attribute, out->handle);
    out->driver_major = version / 1000;
    return lc_driver_check(result, "ask the driver about a card", err);
}
