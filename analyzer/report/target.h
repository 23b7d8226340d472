// Where a document is written.
#pragma once

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    FILE *stream;
    unsigned width; // The terminal's; 0 for a file or pipe, where nothing is shortened.
    bool colour;
} RenderTarget;
