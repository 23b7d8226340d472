// Java strings to and from C text, and the intern table, which holds its strings weakly.
#pragma once

#include "vm/gc/history.h"
#include "vm/runtime/class.h"

// From UTF-8, modified or not. NULL text gives null.
Object *string_new(Thread *thread, const char *text);
Object *string_new_of(Thread *thread, const char *text, size_t length);
Object *string_new_interned(Thread *thread, const char *text);
// From UTF-16.
Object *string_of_units(Thread *thread, const uint16_t *units, size_t count);
// String[]
Object *string_array(Thread *thread, const char *const *texts, size_t count);
// Never collects.
Object *string_intern(Object *string);

// For the operating system. The caller frees it.
char *string_to_utf8(const Object *string);
// A part of it, for JNI. The caller frees it.
char *string_to_modified_utf8(const Object *string, size_t start, size_t count);
// In modified UTF-8, as class files have it.
Symbol string_to_symbol(const Object *string);
// "java.lang.String" as "java/lang/String".
Symbol string_to_class_name(const Object *string);
// For messages. Null gives "null".
Name string_to_name(const Object *string);

static inline Object *string_bytes(const Object *string) {
    return history_use(ref_load(history_use(string), offsets.String_value));
}

// 0 for Latin-1 and 1 for UTF-16.
static inline unsigned string_coder(const Object *string) {
    return FIELD(uint8_t, string, offsets.String_coder);
}

static inline int32_t string_length(const Object *string) {
    return string_bytes(string)->length >> string_coder(string);
}

static inline uint16_t string_char(const Object *string, size_t index) {
    const Object *bytes = string_bytes(string);
    return string_coder(string) ? ELEMENTS(uint16_t, bytes)[index] : ELEMENTS(uint8_t, bytes)[index];
}

bool string_equals(const Object *a, const Object *b);
// As String.hashCode.
int32_t string_hash(const Object *string);

// For the collector: replaces each interned string by what `survivor` returns, and drops it for NULL.
void string_table_sweep(Object *(*survivor)(Object *string));
