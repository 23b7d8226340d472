#include "vm/runtime/strings.h"

#include "vm/runtime/scheduler.h"

#include <string.h>

enum {
    REPLACEMENT_CHARACTER = 0xfffd,
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
    SUPPLEMENTARY = 0x10000
};

// Modified UTF-8 is Java's own, so no library converts it. Bad bytes become replacement characters.
static size_t decode(const uint8_t *at, const uint8_t *end, uint16_t *units) {
    size_t count = 0;
    while (at < end) {
        uint32_t point = *at++;
        int more = (point >= 0xc0) + (point >= 0xe0) + (point >= 0xf0);
        bool legal = point < 0x80 || (more && point < 0xf5);
        if (more) point &= 0x3fU >> more;
        for (; more && at < end && (*at & 0xc0) == 0x80; more--) point = point << 6 | (*at++ & 0x3f);
        if (!legal || more) point = REPLACEMENT_CHARACTER;
        if (point >= SUPPLEMENTARY) {
            units[count++] = (uint16_t)(HIGH_SURROGATE + ((point - SUPPLEMENTARY) >> 10));
            point = LOW_SURROGATE + (point & 0x3ff);
        }
        units[count++] = (uint16_t)point;
    }
    return count;
}

Object *string_of_units(Thread *thread, const uint16_t *units, size_t count) {
    unsigned coder = 0;
    for (size_t i = 0; i < count; i++) coder |= units[i] > 0xff;
    Handle bytes = handle_new(thread, array_new(thread, known.bytes, (int64_t)(count << coder)));
    Object *string = *bytes ? object_new(thread, known.String) : NULL;
    if (string) {
        if (coder) memcpy(ELEMENTS(char, *bytes), units, count * 2);
        for (size_t i = 0; !coder && i < count; i++) ELEMENTS(uint8_t, *bytes)[i] = (uint8_t)units[i];
        FIELD(uint8_t, string, offsets.String_coder) = (uint8_t)coder;
        ref_store(string, offsets.String_value, *bytes);
    }
    handle_close(thread, bytes);
    return string;
}

Object *string_new_of(Thread *thread, const char *text, size_t length) {
    uint16_t *units = memory_new(length + 1, sizeof *units);
    Object *string =
        string_of_units(thread, units, decode((const uint8_t *)text, (const uint8_t *)text + length, units));
    free(units);
    return string;
}

Object *string_new(Thread *thread, const char *text) {
    return text ? string_new_of(thread, text, strlen(text)) : NULL;
}

Object *string_new_interned(Thread *thread, const char *text) {
    Object *string = string_new(thread, text);
    return string ? string_intern(string) : NULL;
}

Object *string_array(Thread *thread, const char *const *texts, size_t count) {
    Handle array = handle_new(thread, array_new_of(thread, known.String, (int64_t)count));
    for (size_t i = 0; i < count && !thread->exception; i++) {
        Object *string = string_new(thread, texts[i]);
        element_store(*array, i, string);
    }
    Object *result = handle_close(thread, array);
    return thread->exception ? NULL : result;
}

static char *encode(const Object *string, size_t start, size_t end, bool modified) {
    char *text = memory_new((end - start) * 3 + 1, 1), *at = text;
    for (size_t i = start; i < end; i++) {
        uint32_t point = string_char(string, i);
        if (!modified && (point & ~0x3ffU) == HIGH_SURROGATE && i + 1 < end &&
            (string_char(string, i + 1) & ~0x3ff) == LOW_SURROGATE)
            point = SUPPLEMENTARY + ((point & 0x3ff) << 10) + (string_char(string, ++i) & 0x3ff);
        int more = (point >= 0x80 || point == 0) + (point >= 0x800) + (point >= SUPPLEMENTARY);
        *at++ = (char)((more ? 0xff80U >> more : 0) | point >> 6 * more);
        while (more--) *at++ = (char)(0x80 | (point >> 6 * more & 0x3f));
    }
    return text;
}

char *string_to_utf8(const Object *string) {
    return encode(string, 0, (size_t)string_length(string), false);
}

char *string_to_modified_utf8(const Object *string, size_t start, size_t count) {
    return encode(string, start, start + count, true);
}

static Symbol to_symbol(const Object *string, char dot) {
    char *text = encode(string, 0, (size_t)string_length(string), true);
    for (char *at = text; (at = strchr(at, '.')); at++) *at = dot;
    Symbol result = symbol(text);
    free(text);
    return result;
}

Symbol string_to_symbol(const Object *string) {
    return to_symbol(string, '.');
}

Symbol string_to_class_name(const Object *string) {
    return to_symbol(string, '/');
}

Name string_to_name(const Object *string) {
    if (!string) return (Name){"null"};
    Name name = {""};
    char *text = string_to_utf8(string);
    name_append(&name, "%s", text);
    free(text);
    return name;
}

bool string_equals(const Object *a, const Object *b) {
    const Object *left = string_bytes(a), *right = string_bytes(b);
    return left->length == right->length && string_coder(a) == string_coder(b) &&
           memcmp(ELEMENTS(char, left), ELEMENTS(char, right), (size_t)left->length) == 0;
}

int32_t string_hash(const Object *string) {
    const Object *bytes = string_bytes(string);
    uint32_t hash = 0;
    if (string_coder(string))
        for (int32_t i = 0; i < bytes->length / 2; i++) hash = hash * 31 + ELEMENTS(uint16_t, bytes)[i];
    else
        for (int32_t i = 0; i < bytes->length; i++) hash = hash * 31 + ELEMENTS(uint8_t, bytes)[i];
    return (int32_t)hash;
}

typedef struct {
    Ref string;
    uint32_t hash;
} Interned;

// Open addressing. An entry whose string has died keeps its hash, which is never 0, until the next rebuild.
static struct {
    Interned *entries;
    size_t used, capacity;
} table;

static Interned *find(const Object *string, uint32_t hash) {
    for (size_t i = hash * 0x9e3779b97f4a7c15U >> 32;; i++) {
        Interned *entry = &table.entries[i & (table.capacity - 1)];
        if (!entry->hash || (entry->hash == hash && entry->string && string &&
                             string_equals(ref_decode(entry->string), string)))
            return entry;
    }
}

static void rebuild(void) {
    Interned *old = table.entries;
    size_t old_capacity = table.capacity;
    table.used = 0;
    for (size_t i = 0; i < old_capacity; i++) table.used += old[i].string != 0;
    for (table.capacity = 4096; table.capacity < table.used * 3;) table.capacity *= 2;
    table.entries = memory_new(table.capacity, sizeof *old);
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].string) *find(NULL, old[i].hash) = old[i];
    free(old);
}

Object *string_intern(Object *string) {
    uint32_t hash = (uint32_t)string_hash(string) | 1U << 31;
    vm_lock();
    if (table.used * 3 >= table.capacity * 2) rebuild();
    Interned *entry = find(string, hash);
    if (!entry->hash) {
        *entry = (Interned){ref_encode(string), hash};
        table.used++;
    }
    string = ref_decode(entry->string);
    vm_unlock();
    return snapshot_keep(string);
}

void string_table_sweep(Object *(*survivor)(Object *string)) {
    for (size_t i = 0; i < table.capacity; i++) {
        Ref *slot = &table.entries[i].string;
        if (*slot) *slot = ref_encode(survivor(ref_decode(*slot)));
    }
}
