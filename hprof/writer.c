#include "hprof/writer.h"

#include "base/memory.h"

#include <assert.h>

enum { SEGMENT_BYTES = 1 << 20, EMPTY_TRACE = 1 };

struct HprofWriter {
    FILE *stream;
    unsigned id_bytes;
    // While set, the buffer holds whole items that still lack their segment's header.
    bool gathering;
    size_t used;
    uint8_t buffer[SEGMENT_BYTES];
};

static void encode(uint8_t *bytes, uint64_t value, unsigned size) {
    for (unsigned i = 0; i < size; i++) bytes[i] = (uint8_t)(value >> 8 * (size - 1 - i));
}

static void emit_record_header(HprofWriter *writer, HprofRecordTag tag, uint64_t length) {
    uint8_t header[HPROF_RECORD_HEADER_BYTES] = {(uint8_t)tag};
    encode(header + HPROF_RECORD_LENGTH_AT, length, 4);
    fwrite(header, 1, sizeof header, writer->stream);
}

static void flush(HprofWriter *writer) {
    if (writer->gathering) emit_record_header(writer, HPROF_SEGMENT, writer->used);
    fwrite(writer->buffer, 1, writer->used, writer->stream);
    writer->used = 0;
    writer->gathering = false;
}

static void put(HprofWriter *writer, uint64_t value, unsigned size) {
    if (writer->used + size > SEGMENT_BYTES) flush(writer);
    encode(writer->buffer + writer->used, value, size);
    writer->used += size;
}

static void put_id(HprofWriter *writer, HprofId id) {
    put(writer, id, writer->id_bytes);
}

static void begin_record(HprofWriter *writer, HprofRecordTag tag, uint64_t length) {
    flush(writer);
    emit_record_header(writer, tag, length);
}

// Starts an item of `body_bytes` after its tag and id. One too large for the buffer gets its own segment.
static void begin_item(HprofWriter *writer, HprofItemTag tag, HprofId id, uint64_t body_bytes) {
    uint64_t bytes = 1 + writer->id_bytes + body_bytes;
    if (bytes > SEGMENT_BYTES) {
        begin_record(writer, HPROF_SEGMENT, bytes);
    } else {
        if (!writer->gathering || writer->used + bytes > SEGMENT_BYTES) flush(writer);
        writer->gathering = true;
    }
    put(writer, tag, 1);
    put_id(writer, id);
}

HprofWriter *hprof_writer_create(FILE *stream, unsigned id_bytes, uint64_t epoch_milliseconds) {
    static const char VERSION[] = HPROF_MAGIC "2";
    assert(id_bytes == 4 || id_bytes == 8);
    HprofWriter *writer = memory_new(1, sizeof *writer);
    writer->stream = stream;
    writer->id_bytes = id_bytes;
    fwrite(VERSION, 1, sizeof VERSION, stream);
    put(writer, id_bytes, 4);
    put(writer, epoch_milliseconds, 8);
    return writer;
}

void hprof_writer_destroy(HprofWriter *writer) {
    flush(writer);
    free(writer);
}

void hprof_write_symbol(HprofWriter *writer, HprofId id, const char *text, size_t length) {
    begin_record(writer, HPROF_UTF8, writer->id_bytes + length);
    put_id(writer, id);
    flush(writer);
    fwrite(text, 1, length, writer->stream);
}

void hprof_write_load_class(HprofWriter *writer, uint32_t serial, HprofId class_id, HprofId name) {
    begin_record(writer, HPROF_LOAD_CLASS, 8 + 2 * writer->id_bytes);
    put(writer, serial, 4);
    put_id(writer, class_id);
    put(writer, EMPTY_TRACE, 4);
    put_id(writer, name);
}

void hprof_write_frame(HprofWriter *writer, const HprofFrame *frame) {
    begin_record(writer, HPROF_FRAME, 8 + 4 * writer->id_bytes);
    put_id(writer, frame->id);
    put_id(writer, frame->method);
    put_id(writer, frame->signature);
    put_id(writer, frame->source_file);
    put(writer, frame->class_serial, 4);
    put(writer, (uint32_t)frame->line, 4);
}

void hprof_write_trace(HprofWriter *writer, uint32_t serial, uint32_t thread_serial, const HprofId *frames,
                       uint32_t count) {
    begin_record(writer, HPROF_TRACE, 12 + (uint64_t)count * writer->id_bytes);
    put(writer, serial, 4);
    put(writer, thread_serial, 4);
    put(writer, count, 4);
    for (uint32_t i = 0; i < count; i++) put_id(writer, frames[i]);
}

void hprof_write_root(HprofWriter *writer, HprofRoot root) {
    HprofItemShape shape = HPROF_ITEM_SHAPES[root.tag];
    begin_item(writer, root.tag, root.object, (shape.ids - 1U) * writer->id_bytes + 4U * shape.words);
    if (shape.ids > 1) put_id(writer, 0);
    if (shape.words > 0) put(writer, root.thread_serial, 4);
    if (shape.words > 1) put(writer, (uint32_t)root.detail, 4);
}

static uint64_t fields_bytes(const HprofWriter *writer, const HprofField *fields, size_t count,
                             unsigned name_bytes, bool with_values) {
    uint64_t bytes = 2 + count * (name_bytes + 1);
    for (size_t i = 0; with_values && i < count; i++)
        bytes += hprof_type_bytes(fields[i].type, writer->id_bytes);
    return bytes;
}

static void put_fields(HprofWriter *writer, const HprofField *fields, size_t count, unsigned name_bytes,
                       bool with_values) {
    put(writer, count, 2);
    for (size_t i = 0; i < count; i++) {
        put(writer, fields[i].name, name_bytes);
        put(writer, fields[i].type, 1);
        if (with_values) hprof_write_value(writer, fields[i].type, fields[i].value);
    }
}

void hprof_write_class(HprofWriter *writer, const HprofClass *klass) {
    unsigned id_bytes = writer->id_bytes;
    begin_item(writer, HPROF_CLASS, klass->id,
               8 + 6 * id_bytes + fields_bytes(writer, klass->constants, klass->constant_count, 2, true) +
                   fields_bytes(writer, klass->statics, klass->static_count, id_bytes, true) +
                   fields_bytes(writer, klass->fields, klass->field_count, id_bytes, false));
    put(writer, klass->trace_serial, 4);
    const HprofId links[] = {klass->super, klass->loader, klass->signers, klass->protection_domain, 0, 0};
    for (size_t i = 0; i < COUNT_OF(links); i++) put_id(writer, links[i]);
    put(writer, klass->instance_bytes, 4);
    put_fields(writer, klass->constants, klass->constant_count, 2, true);
    put_fields(writer, klass->statics, klass->static_count, id_bytes, true);
    put_fields(writer, klass->fields, klass->field_count, id_bytes, false);
}

void hprof_write_instance(HprofWriter *writer, HprofId id, uint32_t trace_serial, HprofId class_id,
                          uint32_t field_bytes) {
    begin_item(writer, HPROF_INSTANCE, id, 8 + writer->id_bytes + (uint64_t)field_bytes);
    put(writer, trace_serial, 4);
    put_id(writer, class_id);
    put(writer, field_bytes, 4);
}

// Writes an array up to its class or element type, and returns the length that fits a record.
static uint32_t begin_array(HprofWriter *writer, HprofId id, uint32_t trace_serial, HprofType type,
                            uint32_t length) {
    unsigned element_bytes = hprof_type_bytes(type, writer->id_bytes);
    unsigned head_bytes = 8 + (type == HPROF_OBJECT ? writer->id_bytes : 1);
    length = MIN(length, (UINT32_MAX - 1 - writer->id_bytes - head_bytes) / element_bytes);
    begin_item(writer, type == HPROF_OBJECT ? HPROF_OBJECT_ARRAY : HPROF_PRIMITIVE_ARRAY, id,
               head_bytes + (uint64_t)length * element_bytes);
    put(writer, trace_serial, 4);
    put(writer, length, 4);
    return length;
}

uint32_t hprof_write_object_array(HprofWriter *writer, HprofId id, uint32_t trace_serial, HprofId class_id,
                                  uint32_t length) {
    length = begin_array(writer, id, trace_serial, HPROF_OBJECT, length);
    put_id(writer, class_id);
    return length;
}

void hprof_write_primitive_array(HprofWriter *writer, HprofId id, uint32_t trace_serial, HprofType type,
                                 const void *elements, uint32_t length) {
    length = begin_array(writer, id, trace_serial, type, length);
    put(writer, type, 1);
    for (size_t i = 0; i < length; i++) {
        switch (HPROF_TYPES[type].bytes) {
        case 1: put(writer, ((const uint8_t *)elements)[i], 1); break;
        case 2: put(writer, ((const uint16_t *)elements)[i], 2); break;
        case 4: put(writer, ((const uint32_t *)elements)[i], 4); break;
        default: put(writer, ((const uint64_t *)elements)[i], 8);
        }
    }
}

void hprof_write_value(HprofWriter *writer, HprofType type, uint64_t bits) {
    put(writer, bits, hprof_type_bytes(type, writer->id_bytes));
}

void hprof_write_end(HprofWriter *writer) {
    begin_record(writer, HPROF_END, 0);
}
