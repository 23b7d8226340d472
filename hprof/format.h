// The vocabulary of the HPROF format, shared by the reader and the writer. The file is big-endian throughout.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// An object's, class's or symbol's name in the file: usually its address. 0 is null.
typedef uint64_t HprofId;

#define HPROF_MAGIC "JAVA PROFILE 1.0."

enum { HPROF_ID_BYTES_AT = 19, HPROF_HEADER_BYTES = 31 };
enum { HPROF_RECORD_LENGTH_AT = 5, HPROF_RECORD_HEADER_BYTES = 9 };

typedef enum {
    HPROF_UTF8 = 0x01,
    HPROF_LOAD_CLASS = 0x02,
    HPROF_FRAME = 0x04,
    HPROF_TRACE = 0x05,
    HPROF_HEAP_DUMP = 0x0C,
    HPROF_LAST_AGENT_RECORD = 0x0E,
    HPROF_SEGMENT = 0x1C,
    HPROF_END = 0x2C,
} HprofRecordTag;

// The tags of the items inside a heap dump or segment.
typedef enum {
    HPROF_ROOT_JNI_GLOBAL = 0x01,
    HPROF_ROOT_JNI_LOCAL = 0x02,
    HPROF_ROOT_JAVA_FRAME = 0x03,
    HPROF_ROOT_NATIVE_STACK = 0x04,
    HPROF_ROOT_STICKY_CLASS = 0x05,
    HPROF_ROOT_THREAD_BLOCK = 0x06,
    HPROF_ROOT_MONITOR = 0x07,
    HPROF_ROOT_THREAD = 0x08,
    HPROF_CLASS = 0x20,
    HPROF_INSTANCE = 0x21,
    HPROF_OBJECT_ARRAY = 0x22,
    HPROF_PRIMITIVE_ARRAY = 0x23,
    HPROF_ROOT_INTERNED_STRING = 0x89,
    HPROF_ROOT_FINALIZING = 0x8A,
    HPROF_ROOT_DEBUGGER = 0x8B,
    HPROF_ROOT_REFERENCE_CLEANUP = 0x8C,
    HPROF_ROOT_VM_INTERNAL = 0x8D,
    HPROF_ROOT_JNI_MONITOR = 0x8E,
    HPROF_UNREACHABLE = 0x90,
    HPROF_EMPTIED_ARRAY = 0xC3,
    HPROF_HEAP_INFO = 0xFE,
    HPROF_ROOT_UNKNOWN = 0xFF,
} HprofItemTag;

// The shape of an item of fixed size: `ids` ids, then `words` 32-bit numbers.
typedef struct {
    const char *root_name; // NULL for an item that is no root
    uint8_t ids, words;
    bool is_local; // held by the stack of the thread that its first word names
} HprofItemShape;

// Indexed by tag. An unknown tag has no ids.
extern const HprofItemShape HPROF_ITEM_SHAPES[256];

typedef enum {
    HPROF_OBJECT = 2,
    HPROF_BOOLEAN = 4,
    HPROF_CHAR,
    HPROF_FLOAT,
    HPROF_DOUBLE,
    HPROF_BYTE,
    HPROF_SHORT,
    HPROF_INT,
    HPROF_LONG,
    HPROF_TYPE_LIMIT
} HprofType;

typedef struct {
    const char *name;
    char descriptor;
    uint8_t bytes; // 0 for references, whose size varies, and for codes that are no type
} HprofTypeInfo;

extern const HprofTypeInfo HPROF_TYPES[HPROF_TYPE_LIMIT];

// The size of a value, or 0 if `type` is no type.
static inline unsigned hprof_type_bytes(unsigned type, unsigned reference_bytes) {
    if (type == HPROF_OBJECT) return reference_bytes;
    return type < HPROF_TYPE_LIMIT ? HPROF_TYPES[type].bytes : 0;
}

enum { HPROF_NO_FRAME = -1 };
enum { HPROF_LINE_NATIVE = -3 };

typedef struct {
    HprofId object;
    HprofItemTag tag;
    uint32_t thread_serial;
    // The frame's index from the top of the stack or HPROF_NO_FRAME; for a thread, the serial of its trace.
    int32_t detail;
} HprofRoot;

typedef struct {
    HprofId id, method, signature, source_file;
    uint32_t class_serial;
    int32_t line;
} HprofFrame;

typedef struct {
    HprofId name;
    HprofType type;
    uint64_t value; // the bits of a static field or constant
} HprofField;

typedef struct {
    HprofId id, super, loader, signers, protection_domain;
    uint32_t trace_serial, instance_bytes;
    uint16_t constant_count, static_count, field_count;
    HprofField *constants, *statics;
    HprofField *fields; // the class's own; an instance holds them first, then each superclass's
} HprofClass;

static inline uint16_t hprof_u16(const uint8_t *bytes) {
    return (uint16_t)(bytes[0] << 8 | bytes[1]);
}

static inline uint32_t hprof_u32(const uint8_t *bytes) {
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

static inline uint64_t hprof_u64(const uint8_t *bytes) {
    return (uint64_t)hprof_u32(bytes) << 32 | hprof_u32(bytes + 4);
}

// The bytes after its header, which is a tag, a time and this length.
static inline uint32_t hprof_record_length(const uint8_t *header) {
    return hprof_u32(header + HPROF_RECORD_LENGTH_AT);
}

static inline HprofId hprof_id(const uint8_t *bytes, unsigned id_bytes) {
    return id_bytes == 8 ? hprof_u64(bytes) : hprof_u32(bytes);
}

// An unsigned number of 1, 2, 4 or 8 bytes.
static inline uint64_t hprof_value(const uint8_t *bytes, unsigned size) {
    if (size >= 4) return hprof_id(bytes, size);
    return size == 2 ? hprof_u16(bytes) : bytes[0];
}
