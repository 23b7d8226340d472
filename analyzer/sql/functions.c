// The scalar functions: field(), string(), size() and those of an object's history.
#include "analyzer/heap/collections.h"
#include "analyzer/heap/contents.h"
#include "analyzer/heap/history.h"
#include "analyzer/heap/values.h"
#include "analyzer/sql/host.h"
#include "base/nearest.h"
#include "base/parse.h"
#include "hprof/names.h"

#include <string.h>

// One part of 'a.b[2].c'.
typedef struct {
    const char *name; // NULL for an element of an array
    uint64_t index;
    // The class last met at this step, and the type of its field; 0 if it has none.
    ClassIndex klass;
    FieldHandle field; // its type is 0 if that class has none
} PathStep;

typedef struct {
    ARRAY(PathStep) steps;
    char *names;
} TypedPath;

static void finish(Host *host, sqlite3_context *result) {
    if (!host_is_sound(host)) sqlite3_result_error(result, host->failure.message, -1);
}

static bool needs_dump(Host *host, sqlite3_context *result, const char *function) {
    if (values_available(host->query)) return true;
    if (!host_is_sound(host)) return false;
    error_input(&host->failure,
                "%s() reads values, and the index holds none: it needs the dump, unchanged, with the index "
                "beside it as DUMP.heapsift.db or named by --index",
                function);
    sqlite3_result_error(result, host->failure.message, -1);
    return false;
}

static bool needs_contents(Host *host, sqlite3_context *result, const char *function) {
    if (!host->query->hides_contents) return needs_dump(host, result, function);
    error_input(&host->failure,
                "%s() would show the heap's contents, and the server was started without --show-values",
                function);
    sqlite3_result_error(result, host->failure.message, -1);
    return false;
}

static void destroy_path(void *item) {
    TypedPath *path = item;
    free(path->steps.items);
    free(path->names);
    free(path);
}

// A name that no class has is a slip, which would otherwise pass for a field that is always null.
static bool check_name(const Classes *classes, const char *name, Error *error) {
    for (const Class *klass = classes->items; klass < classes->items + classes->count; klass++)
        if (fields_find(klass->fields, name) >= 0 || fields_find(klass->statics, name) >= 0) return true;
    Nearest nearest = {.word = name};
    for (const Class *klass = classes->items; klass < classes->items + classes->count; klass++) {
        for (uint32_t i = 0; i < klass->fields.count; i++)
            nearest_offer(&nearest, klass->fields.items[i].name);
        for (uint32_t i = 0; i < klass->statics.count; i++)
            nearest_offer(&nearest, klass->statics.items[i].name);
    }
    if (!nearest.name) return error_input(error, "no class in this dump has a field '%s'", name);
    return error_input(error, "no class in this dump has a field '%s'; did you mean '%s'?", name,
                       nearest.name);
}

static TypedPath *parse_path(Host *host, const char *text, Error *error) {
    TypedPath *path = memory_new(1, sizeof *path);
    char *rest = path->names = memory_copy_text(text);
    bool ok = true;
    for (char *word; ok && (word = strsep(&rest, ".[]"));) {
        if (!*word) continue;
        PathStep step = {.klass = NO_CLASS};
        if (!parse_count(word, &step.index))
            ok = check_name(&host->query->heap->classes, step.name = word, error);
        ARRAY_PUSH(&path->steps, step);
    }
    if (ok && path->steps.count == 0) ok = error_input(error, "field() takes a path such as 'customer.name'");
    if (ok) return path;
    destroy_path(path);
    return NULL;
}

// A name that the user gives means what it would in Java: the field of the nearest class that has one.
static void resolve_step(const Heap *heap, ClassIndex klass, bool is_static, PathStep *step) {
    const Class *classes = heap->classes.items;
    step->klass = klass;
    step->field = (FieldHandle){.is_static = is_static};
    for (; klass != NO_CLASS && !step->field.type; klass = is_static ? NO_CLASS : classes[klass].super) {
        Fields fields = is_static ? classes[klass].statics : classes[klass].fields;
        int place = fields_find(fields, step->name);
        if (place >= 0) step->field = binding_handle(&heap->binding, klass, &fields.items[place]);
    }
}

static HprofType type_at(const Heap *heap, ObjectIndex object, PathStep *step) {
    if (!step->name)
        return step->index < heap_get(heap, COLUMN_LENGTH, object) ? heap_class(heap, object)->element_type
                                                                   : 0;
    bool is_static = heap_is_class(heap, object);
    ClassIndex klass = is_static ? object : heap_class_index(heap, object);
    if (klass != step->klass || is_static != step->field.is_static)
        resolve_step(heap, klass, is_static, step);
    return step->field.type;
}

// An array's edges are in the order of their slots.
static ObjectIndex element_at(const Heap *heap, ObjectIndex array, uint64_t index) {
    for (Edges edges = heap_edges(heap, array); edges.first < edges.end;) {
        uint64_t middle = (edges.first + edges.end) / 2;
        Slot slot = heap_slot(heap, middle);
        if (slot == SLOT_FIRST + index) return heap_target(heap, middle);
        if (slot < SLOT_FIRST + index)
            edges.first = middle + 1;
        else
            edges.end = middle;
    }
    return NO_OBJECT;
}

static void give_primitive(Host *host, sqlite3_context *result, HprofType type, uint64_t bits) {
    union {
        uint64_t bits;
        float narrow;
        double wide;
        uint16_t unit;
    } value = {bits};
    if (type == HPROF_FLOAT || type == HPROF_DOUBLE)
        sqlite3_result_double(result, type == HPROF_FLOAT ? value.narrow : value.wide);
    else if (type == HPROF_CHAR)
        sqlite3_result_text(result, bits ? hprof_decode_units(host_scratch(host), &value.unit, 1) : "", -1,
                            SQLITE_TRANSIENT);
    else
        sqlite3_result_int64(result, values_integer(type, bits));
}

static void give_primitive_at(Host *host, sqlite3_context *result, ObjectIndex object, const PathStep *step,
                              HprofType type) {
    if (!needs_contents(host, result, "field")) return;
    uint64_t bits;
    if (step->name) {
        if (values_read(host->query, object, &step->field, &bits)) give_primitive(host, result, type, bits);
        return;
    }
    const uint8_t *bytes = values_elements(host->query, object, step->index, 1);
    if (bytes) give_primitive(host, result, type, hprof_value(bytes, hprof_type_bytes(type, 0)));
}

static void follow_path(Host *host, sqlite3_context *result, ObjectIndex object, TypedPath *path) {
    const Heap *heap = host->query->heap;
    for (size_t i = 0; i < path->steps.count && object != NO_OBJECT; i++) {
        PathStep *step = &path->steps.items[i];
        HprofType type = type_at(heap, object, step);
        if (type != HPROF_OBJECT) {
            if (type && i + 1 == path->steps.count) give_primitive_at(host, result, object, step, type);
            return;
        }
        object = step->name ? heap_follow(heap, object, &step->field) : element_at(heap, object, step->index);
    }
    host_give_address(host, result, object);
}

static void call_field(sqlite3_context *result, int count, sqlite3_value **arguments) {
    (void)count;
    Host *host = sqlite3_user_data(result);
    TypedPath *known = sqlite3_get_auxdata(result, 1), *path = known;
    if (!known) {
        const char *text = (const char *)sqlite3_value_text(arguments[1]);
        Error error;
        if (!text) return;
        if (!(path = parse_path(host, text, &error))) {
            sqlite3_result_error(result, error.message, -1);
            return;
        }
    }
    follow_path(host, result, host_object(host, arguments[0]), path);
    if (!known) sqlite3_set_auxdata(result, 1, path, destroy_path);
    finish(host, result);
}

static void call_string(sqlite3_context *result, int count, sqlite3_value **arguments) {
    (void)count;
    enum { LONG_TEXT = 16384 };
    Host *host = sqlite3_user_data(result);
    ObjectIndex object = host_object(host, arguments[0]);
    if (object != NO_OBJECT && needs_contents(host, result, "string")) {
        const char *text = contents_text(host->query, object, SIZE_MAX, host_scratch(host));
        size_t length = text ? strlen(text) : 0;
        if (text) sqlite3_result_text64(result, text, length, SQLITE_TRANSIENT, SQLITE_UTF8);
        if (length > LONG_TEXT) arena_destroy(&host->scratch);
    }
    finish(host, result);
}

static void call_size(sqlite3_context *result, int count, sqlite3_value **arguments) {
    (void)count;
    Host *host = sqlite3_user_data(result);
    const Heap *heap = host->query->heap;
    ObjectIndex object = host_object(host, arguments[0]);
    bool has_size =
        object != NO_OBJECT && (heap_class(heap, object)->element_type ||
                                (is_collection(collection_kind(heap, heap_class_index(heap, object))) &&
                                 needs_dump(host, result, "size")));
    int64_t size = has_size ? collection_size(host->query, object) : -1;
    if (size >= 0) sqlite3_result_int64(result, size);
    finish(host, result);
}

static void call_site(sqlite3_context *result, int count, sqlite3_value **arguments) {
    (void)count;
    Host *host = sqlite3_user_data(result);
    const Site *site = history_site(
        host->query->heap, heap_get(host->query->heap, COLUMN_SITE, host_object(host, arguments[0])));
    if (site) sqlite3_result_text(result, site->name, -1, SQLITE_STATIC);
    finish(host, result);
}

static void give_collections(sqlite3_context *result, ColumnId column, sqlite3_value *address) {
    Host *host = sqlite3_user_data(result);
    int64_t collections = history_collections(host->query->heap, column, host_object(host, address));
    if (collections >= 0) sqlite3_result_int64(result, collections);
    finish(host, result);
}

static void call_born(sqlite3_context *result, int count, sqlite3_value **arguments) {
    (void)count;
    give_collections(result, COLUMN_BORN, arguments[0]);
}

static void call_last_used(sqlite3_context *result, int count, sqlite3_value **arguments) {
    (void)count;
    give_collections(result, COLUMN_LAST_USED, arguments[0]);
}

static void call_idle(sqlite3_context *result, int count, sqlite3_value **arguments) {
    (void)count;
    give_collections(result, COLUMN_IDLE, arguments[0]);
}

// Each function and its number of arguments.
#define EACH_FUNCTION(X) X(field, 2) X(string, 1) X(size, 1) X(site, 1) X(born, 1) X(last_used, 1) X(idle, 1)

#define DEFINE_ENTRY(name, argument_count)                                                                   \
    static void enter_##name(sqlite3_context *result, int count, sqlite3_value **arguments) {                \
        host_call(call_##name, result, count, arguments);                                                    \
    }
EACH_FUNCTION(DEFINE_ENTRY)

#define FUNCTION_ROW(name, argument_count) {#name, argument_count, enter_##name},

int functions_register(Host *host) {
    static const struct {
        const char *name;
        int argument_count;
        HostFunction *call;
    } FUNCTIONS[] = {EACH_FUNCTION(FUNCTION_ROW)};
    int status = SQLITE_OK;
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS) && status == SQLITE_OK; i++)
        status =
            sqlite3_create_function(host->database, FUNCTIONS[i].name, FUNCTIONS[i].argument_count,
                                    SQLITE_UTF8 | SQLITE_DETERMINISTIC, host, FUNCTIONS[i].call, NULL, NULL);
    return status;
}
