// Writes an HPROF 1.0.2 file, in segments of about 1 MiB as HotSpot does.
//
// The writer only appends, so a pipe will do. It reports no errors of its own: they stay on the stream, where
// whoever closes it finds them. Call hprof_write_end() after the last item of each dump.
#pragma once

#include "hprof/format.h"

#include <stddef.h>
#include <stdio.h>

typedef struct HprofWriter HprofWriter;

// `id_bytes` is 4 or 8. The stream stays the caller's.
HprofWriter *hprof_writer_create(FILE *stream, unsigned id_bytes, uint64_t epoch_milliseconds);
void hprof_writer_destroy(HprofWriter *writer);

// Records. `text` is modified UTF-8; class names are spelled "java/lang/String" and "[B".
void hprof_write_symbol(HprofWriter *writer, HprofId id, const char *text, size_t length);
void hprof_write_load_class(HprofWriter *writer, uint32_t serial, HprofId class_id, HprofId name);
void hprof_write_frame(HprofWriter *writer, const HprofFrame *frame);
// The top frame comes first.
void hprof_write_trace(HprofWriter *writer, uint32_t serial, uint32_t thread_serial, const HprofId *frames,
                       uint32_t count);

// Items of the heap.
void hprof_write_root(HprofWriter *writer, HprofRoot root);
void hprof_write_class(HprofWriter *writer, const HprofClass *klass);
// Follow it with values that fill `field_bytes`.
void hprof_write_instance(HprofWriter *writer, HprofId id, uint32_t trace_serial, HprofId class_id,
                          uint32_t field_bytes);
// Follow it with as many values as it returns: an array too long for one record is cut, as HotSpot cuts it.
uint32_t hprof_write_object_array(HprofWriter *writer, HprofId id, uint32_t trace_serial, HprofId class_id,
                                  uint32_t length);
// `elements` are in the machine's own byte order.
void hprof_write_primitive_array(HprofWriter *writer, HprofId id, uint32_t trace_serial, HprofType type,
                                 const void *elements, uint32_t length);
void hprof_write_value(HprofWriter *writer, HprofType type, uint64_t bits);

void hprof_write_end(HprofWriter *writer);
