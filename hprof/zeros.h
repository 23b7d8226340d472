// Finds the zeros that an interrupted download or a crash leaves in a file.
#pragma once

#include "hprof/file.h"

// Zeros are found only where a tag is due, which is after their start. This moves such damage back to it.
HprofDamage hprof_damage_locate(const HprofFile *file, HprofDamage found);
// Where the run of zeros starts that ends at `end`.
uint64_t hprof_start_of_zeros(const HprofFile *file, uint64_t end);
