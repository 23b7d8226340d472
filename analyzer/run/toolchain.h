// Finds the VM that a scenario names, and a compiler whose classes it can run.
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    const char *vm, *javac; // absolute
    bool is_reference;
    bool is_java_8; // or earlier: it has other flags for its log
} Toolchain;

// `vm` is "reference", "java", another program on PATH, or the path of a program or a JDK.
bool toolchain_find(Toolchain *toolchain, const char *vm, Arena *arena, Error *error);
// Takes the compiler of the JDK that the reference VM names in this output of `--version`. False if that has
// none.
bool toolchain_take_javac(Toolchain *toolchain, const char *version, Arena *arena);
