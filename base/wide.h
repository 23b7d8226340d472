// Marks a function whose loops gain from wide vectors. It is compiled once for each kind of processor, and
// the right one is picked at start-up, so one binary runs everywhere.
#pragma once

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && __GNUC__ >= 12 &&                    \
    !defined(__SANITIZE_THREAD__)
#define WIDE __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define WIDE
#endif
