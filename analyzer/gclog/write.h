// Writes events as they are read, so that a log of any size needs no memory.
#pragma once

#include "analyzer/gclog/event.h"

#include <stdio.h>

typedef enum { GC_WRITE_JSON_LINES, GC_WRITE_CSV } GcWriteFormat;

// Set `file` and `format`, and leave the rest zero. Errors show in ferror(file).
typedef struct {
    FILE *file;
    GcWriteFormat format;
    int64_t run;
    GcJvm jvm; // As last written.
} GcWriter;

GcSink gc_writer_sink(GcWriter *writer);

enum { GC_FIELD_TEXT_SIZE = 96 };

// Puts a field of an event or GcJvm as it stands in CSV, without a NUL, and returns the length: 0 if unknown.
size_t gc_field_text(const GcField *field, const void *owner, char text[GC_FIELD_TEXT_SIZE]);
