// JNI's functions for arrays and strings.
#include "vm/jni/env.h"

enum { PRIMITIVE_TYPES = 8, RELEASE_COMMIT = 1, RELEASE_ABORT = 2 };

static bool check_range(Thread *thread, const char *exception, int32_t start, int32_t count, int32_t length) {
    return (start >= 0 && count >= 0 && start <= length - count) ||
           throw_new(thread, exception, "Region %d..%lld out of bounds for length %d", start,
                     (long long)start + count, length);
}

static bool check_elements(Thread *thread, JniRef array, int32_t start, int32_t count) {
    return check_range(thread, "ArrayIndexOutOfBoundsException", start, count,
                       history_use(OBJECT(array))->length);
}

static void *as_copy(void *memory, uint8_t *is_copy) {
    if (is_copy) *is_copy = true;
    return memory;
}

static void release_copy(ENV, __attribute__((unused)) JniRef string, void *copy) {
    free(copy);
}

static JniRef new_string(ENV, const uint16_t *units, int32_t count) {
    JNI_ENTER();
    return LOCAL(string_of_units(thread, units, (size_t)count));
}

static JniRef new_string_utf(ENV, const char *text) {
    JNI_ENTER();
    return LOCAL(string_new(thread, text));
}

static int32_t get_string_length(ENV, JniRef string) {
    JNI_ENTER();
    return string_length(OBJECT(string));
}

static void get_string_region(ENV, JniRef ref, int32_t start, int32_t count, uint16_t *units) {
    JNI_ENTER();
    const Object *string = OBJECT(ref);
    if (!check_range(thread, "StringIndexOutOfBoundsException", start, count, string_length(string))) return;
    for (int32_t i = 0; i < count; i++) units[i] = string_char(string, (size_t)start + (size_t)i);
}

static uint16_t *get_string_chars(ENV, JniRef string, uint8_t *is_copy) {
    int32_t length = get_string_length(env, string);
    uint16_t *units = memory_new((size_t)length + 1, sizeof *units);
    get_string_region(env, string, 0, length, units);
    return as_copy(units, is_copy);
}

static char *get_string_utf_chars(ENV, JniRef ref, uint8_t *is_copy) {
    JNI_ENTER();
    const Object *string = OBJECT(ref);
    return string ? as_copy(string_to_modified_utf8(string, 0, (size_t)string_length(string)), is_copy)
                  : NULL;
}

static size_t get_string_utf_length(ENV, JniRef string) {
    char *text = get_string_utf_chars(env, string, NULL);
    size_t length = strlen(text);
    free(text);
    return length;
}

static void get_string_utf_region(ENV, JniRef ref, int32_t start, int32_t count, char *buffer) {
    JNI_ENTER();
    const Object *string = OBJECT(ref);
    if (!check_range(thread, "StringIndexOutOfBoundsException", start, count, string_length(string))) return;
    char *text = string_to_modified_utf8(string, (size_t)start, (size_t)count);
    if (buffer) memcpy(buffer, text, strlen(text) + 1);
    free(text);
}

static int32_t get_array_length(ENV, JniRef array) {
    JNI_ENTER();
    return OBJECT(array)->length;
}

static JniRef new_object_array(ENV, int32_t length, JniRef element, JniRef initial) {
    JNI_ENTER();
    Object *array = array_new_of(thread, CLASS(element), length);
    for (int32_t i = 0; array && initial && i < length; i++) element_store(array, (size_t)i, OBJECT(initial));
    return LOCAL(array);
}

static JniRef get_element(ENV, JniRef array, int32_t index) {
    JNI_ENTER();
    return check_elements(thread, array, index, 1) ? LOCAL(element_load(OBJECT(array), (size_t)index)) : 0;
}

static void set_element(ENV, JniRef array, int32_t index, JniRef element) {
    JNI_ENTER();
    if (!check_elements(thread, array, index, 1)) return;
    const Object *value = OBJECT(element);
    if (value && !object_is(value, object_class(OBJECT(array))->element))
        throw_new(thread, "ArrayStoreException", "%s", class_name(object_class(value)).text);
    else
        element_store(OBJECT(array), (size_t)index, value);
}

static JniRef new_primitive_array(char type, int32_t length) {
    JNI_ENTER();
    return LOCAL(array_new_of(thread, known_primitive(type), length));
}

// clang-format off
#define ARRAY_TYPES(X) X(175, Z) X(176, B) X(177, C) X(178, S) X(179, I) X(180, J) X(181, F) X(182, D)
#define DEFINE(index, type) static JniRef new_##type(ENV, int32_t length) { return new_primitive_array(*#type, length); }
#define ROW(index, type) JNI_ROW(index, new_##type),
ARRAY_TYPES(DEFINE)
// clang-format on

static size_t bytes_of(const Object *array, int32_t count) {
    return (size_t)count << object_class(array)->element_shift;
}

static void get_region(ENV, JniRef ref, int32_t start, int32_t count, void *buffer) {
    JNI_ENTER();
    const Object *array = OBJECT(ref);
    if (check_elements(thread, ref, start, count) && count)
        memcpy(buffer, ELEMENTS(char, array) + bytes_of(array, start), bytes_of(array, count));
}

static void set_region(ENV, JniRef ref, int32_t start, int32_t count, const void *buffer) {
    JNI_ENTER();
    const Object *array = OBJECT(ref);
    if (check_elements(thread, ref, start, count) && count)
        memcpy(ELEMENTS(char, array) + bytes_of(array, start), buffer, bytes_of(array, count));
}

static void *get_elements(ENV, JniRef ref, uint8_t *is_copy) {
    JNI_ENTER();
    const Object *array = history_use(OBJECT(ref));
    size_t size = bytes_of(array, array->length);
    return as_copy(memcpy(memory_resize(NULL, size + 1, 1), ELEMENTS(char, array), size), is_copy);
}

static void release_elements(ENV, JniRef array, void *copy, int32_t mode) {
    if (mode != RELEASE_ABORT) set_region(env, array, 0, get_array_length(env, array), copy);
    if (mode != RELEASE_COMMIT) free(copy);
}

static void *get_critical(ENV, JniRef array, uint8_t *is_copy) {
    JNI_ENTER();
    thread->critical_regions++;
    if (is_copy) *is_copy = false;
    return ELEMENTS(char, history_use(OBJECT(array)));
}

static void release_critical(void) {
    JNI_ENTER();
    if (thread->critical_regions) thread->critical_regions--;
}

const JniFunction JNI_ARRAY_FUNCTIONS[] = {
    JNI_ROW(163, new_string),
    JNI_ROW(164, get_string_length),
    JNI_ROW(165, get_string_chars),
    JNI_ROW(166, release_copy),
    JNI_ROW(167, new_string_utf),
    JNI_ROW(168, get_string_utf_length),
    JNI_ROW(169, get_string_utf_chars),
    JNI_ROW(170, release_copy),
    JNI_ROW(171, get_array_length),
    JNI_ROW(172, new_object_array),
    JNI_ROW(173, get_element),
    JNI_ROW(174, set_element),
    ARRAY_TYPES(ROW){183, get_elements, PRIMITIVE_TYPES, 1},
    {191, release_elements, PRIMITIVE_TYPES, 1},
    {199, get_region, PRIMITIVE_TYPES, 1},
    {207, set_region, PRIMITIVE_TYPES, 1},
    JNI_ROW(220, get_string_region),
    JNI_ROW(221, get_string_utf_region),
    JNI_ROW(222, get_critical),
    JNI_ROW(223, release_critical),
    JNI_ROW(224, get_string_chars),
    JNI_ROW(225, release_copy),
    JNI_ROW(235, get_string_utf_length),
    {0},
};
