// StrictMath's natives, through the C library, and the bits of floating-point numbers.
#include "vm/natives/natives.h"

#include <math.h>

// clang-format off
#define FUNCTIONS(X) X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) X(log) X(log10) X(sqrt) X(sinh) X(cosh) X(tanh) X(expm1) X(log1p)
#define DEFINE(name) NATIVE(strict_##name) { return of_double(name(args[0].d)); }
#define ROW(name) {#name, strict_##name},
// clang-format on

FUNCTIONS(DEFINE)

NATIVE(strict_atan2) {
    return of_double(atan2(args[0].d, args[2].d));
}

NATIVE(strict_remainder) {
    return of_double(remainder(args[0].d, args[2].d));
}

NATIVE(same_bits) {
    return args[0];
}

const Native MATH_NATIVES[] = {
    {.name = "java/lang/Float"},         {"floatToRawIntBits", same_bits},
    {"intBitsToFloat", same_bits},       {.name = "java/lang/Double"},
    {"doubleToRawLongBits", same_bits},  {"longBitsToDouble", same_bits},
    {.name = "java/lang/StrictMath"},    {"atan2", strict_atan2},
    {"IEEEremainder", strict_remainder}, FUNCTIONS(ROW){0},
};
