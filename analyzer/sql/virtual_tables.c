// The tables whose rows are made from the index's columns as they are read.
#include "analyzer/heap/names.h"
#include "analyzer/heap/search.h"
#include "analyzer/ownership/freed.h"
#include "analyzer/sql/cursor.h"
#include "base/bits.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

// ---- objects

static void give_object(Cursor *cursor, FieldId field, sqlite3_context *result) {
    const Heap *heap = cursor->query->heap;
    ObjectIndex object = (ObjectIndex)cursor->row;
    switch (field) {
    case FIELD_CLASS: {
        ClassIndex klass = cursor->keyed_by == FIELD_CLASS ? cursor->key : heap_class_index(heap, object);
        sqlite3_result_text(result, heap->classes.items[klass].name, -1, SQLITE_STATIC);
        break;
    }
    case FIELD_SHALLOW: sqlite3_result_int64(result, (int64_t)heap_get(heap, COLUMN_SHALLOW, object)); break;
    case FIELD_RETAINED:
        sqlite3_result_int64(result, (int64_t)heap_get(heap, COLUMN_RETAINED, object));
        break;
    case FIELD_DOMINATOR:
        host_give_address(cursor->host, result, heap_above(heap, COLUMN_DOMINATOR, object));
        break;
    case FIELD_REACHABILITY:
        sqlite3_result_text(result, REACHABILITY_NAMES[heap_reachability(heap, object)], -1, SQLITE_STATIC);
        break;
    default: host_give_address(cursor->host, result, object);
    }
}

// ---- refs

// Edges mostly come in order, so the source is the last one or lies just after it.
static ObjectIndex source_of_row(Cursor *cursor) {
    enum { MOST_STEPS = 16 };
    for (unsigned step = 0; step < MOST_STEPS; step++, cursor->source++) {
        Edges edges = heap_edges(cursor->query->heap, cursor->source);
        if (cursor->row < edges.first) break;
        if (cursor->row < edges.end) return cursor->source;
    }
    return cursor->source = heap_edge_source(cursor->query->heap, cursor->row);
}

static void give_via(Host *host, sqlite3_context *result, uint32_t key) {
    ShortText room;
    const char *text = vias_text(host->vias, key, &room);
    sqlite3_result_text(result, text, -1, text && text[0] == '[' ? SQLITE_TRANSIENT : SQLITE_STATIC);
}

// Rows that come by a key are scattered, so their key is used rather than read again.
static void give_ref(Cursor *cursor, FieldId field, sqlite3_context *result) {
    const Heap *heap = cursor->query->heap;
    bool is_key = field == cursor->keyed_by;
    if (field == FIELD_VIA)
        give_via(cursor->host, result,
                 is_key ? cursor->key
                        : vias_key(cursor->host->vias, source_of_row(cursor), heap_slot(heap, cursor->row),
                                   heap_target(heap, cursor->row)));
    else
        host_give_address(cursor->host, result,
                          is_key                  ? cursor->key
                          : field == FIELD_SOURCE ? source_of_row(cursor)
                                                  : heap_target(heap, cursor->row));
}

// ---- instances

// Returns false if the argument is the same as in the last round. Otherwise it forgets what that chose.
static bool take_new_text(Cursor *cursor, sqlite3_value *argument) {
    const char *pattern = (const char *)sqlite3_value_text(argument);
    if (!pattern) pattern = "";
    if (cursor->pattern && strcmp(cursor->pattern, pattern) == 0) return false;
    free(cursor->pattern);
    cursor->pattern = NULL;
    PAGES_DROP(cursor->chosen);
    cursor->pattern = memory_copy_text(pattern);
    return true;
}

static void choose_classes(Cursor *cursor, sqlite3_value *argument) {
    if (!take_new_text(cursor, argument)) return;
    const Classes *classes = &cursor->query->heap->classes;
    const char *pattern = cursor->pattern;
    cursor->chosen = pages_new(bits_words(classes->count), sizeof *cursor->chosen);
    cursor->own_keys.count = 0;
    Numbers by_name = lookup_keys(cursor->host->lookups, COLUMN_CLASS);
    for (uint64_t place = 0; place < by_name.count; place++) {
        ClassIndex i = by_name.items[place];
        if (classes->items[i].totals.instances == 0 || !name_matches(pattern, classes->items[i].name))
            continue;
        bits_add(cursor->chosen, i);
        ARRAY_PUSH(&cursor->own_keys, i);
    }
}

static bool is_chosen_instance(Cursor *cursor, ObjectIndex object) {
    return bits_has(cursor->chosen, heap_class_index(cursor->query->heap, object)) &&
           heap_reachability(cursor->query->heap, object) != REACH_NONE;
}

static void start_instances(Cursor *cursor, sqlite3_value *argument) {
    (void)argument;
    cursor_take_own_keys(cursor, FIELD_CLASS);
    cursor->must_test = true;
}

// ---- retained_set

static void choose_retained(Cursor *cursor, sqlite3_value *argument) {
    const Heap *heap = cursor->query->heap;
    ObjectIndex top = host_object(cursor->host, argument);
    Trail *set = &cursor->objects;
    if (!cursor->chosen) cursor->chosen = pages_new(bits_words(heap->object_count), sizeof *cursor->chosen);
    if (top == cursor->subject) return;
    cursor->subject = top;
    while (set->count > 0) cursor->chosen[set->items[--set->count] / 64] = 0;
    if (top != NO_OBJECT && heap_reachability(heap, top) != REACH_NONE) LONG_ARRAY_PUSH(set, top);
    for (size_t i = 0; i < set->count; i++) {
        ObjectIndex object = set->items[i];
        bits_add(cursor->chosen, object);
        Numbers below = lookup_rows(cursor->host->lookups, COLUMN_DOMINATOR, object);
        // In a damaged index the way up could be a circle.
        for (uint64_t k = 0; k < below.count; k++)
            if (below.items[k] != top) LONG_ARRAY_PUSH(set, below.items[k]);
    }
}

static bool is_retained(Cursor *cursor, ObjectIndex object) {
    return bits_has(cursor->chosen, object);
}

static void start_retained(Cursor *cursor, sqlite3_value *argument) {
    (void)argument;
    cursor->run = (Run){cursor->objects.items, 0, cursor->objects.count};
}

// ---- retained

// The text is a list of addresses, as group_concat() makes, or else a pattern for classes.
static Objects find_retainers(Cursor *cursor, const char *text, Arena *arena) {
    const Heap *heap = cursor->query->heap;
    Objects objects = {0};
    if (!isdigit((unsigned char)text[strspn(text, "[- ")])) {
        const bool *is_chosen = search_classes(heap, text, arena, &(Error){0});
        return is_chosen ? search_instances(cursor->query, is_chosen, UINT64_MAX) : objects;
    }
    for (char *rest = arena_text(arena, text), *word; (word = strsep(&rest, ", []\""));) {
        ObjectIndex object =
            *word ? heap_find(heap, strtoull(word, NULL, strncasecmp(word, "0x", 2) == 0 ? 16 : 10))
                  : NO_OBJECT;
        if (object != NO_OBJECT) ARRAY_PUSH(&objects, object);
    }
    return objects;
}

static void choose_freed(Cursor *cursor, sqlite3_value *argument) {
    if (!take_new_text(cursor, argument)) return;
    Arena arena = {0};
    Cuts cuts = {.query = cursor->query};
    Objects gone = find_retainers(cursor, cursor->pattern, &arena);
    cursor->chosen = freed_find(&cuts, gone.items, gone.count);
    cursor->objects.count = 0;
    for (size_t word = 0; word < bits_words(cursor->query->heap->object_count); word++)
        for (uint64_t rest = cursor->chosen[word]; rest; rest &= rest - 1)
            LONG_ARRAY_PUSH(&cursor->objects, (ObjectIndex)(word * 64 + (size_t)__builtin_ctzll(rest)));
    free(gone.items);
    cuts_destroy(&cuts);
    arena_destroy(&arena);
}

// ---- root_path

static void start_path(Cursor *cursor, sqlite3_value *argument) {
    const Heap *heap = cursor->query->heap;
    Trail *path = &cursor->objects;
    ObjectIndex object = host_object(cursor->host, argument);
    if (object != NO_OBJECT && heap_reachability(heap, object) == REACH_NONE) object = NO_OBJECT;
    climb_to_top(heap, COLUMN_NEAREST, object, path);
    cursor->run = (Run){path->items, 0, path->count};
    cursor->is_descending = true;
}

// Searching a large array for each of its elements would be quadratic.
static Slot slot_between(Cursor *cursor, ObjectIndex source, ObjectIndex target) {
    enum { MANY_EDGES = 1024 };
    const Heap *heap = cursor->query->heap;
    Edges edges = heap_edges(heap, source);
    if (edges.end - edges.first < MANY_EDGES || !heap_class(heap, source)->element_type ||
        heap->columns[COLUMN_TARGET].count > UINT32_MAX)
        return heap_slot_between(heap, source, target);
    Numbers incoming = lookup_rows(cursor->host->lookups, COLUMN_TARGET, target);
    while (incoming.count > 1) {
        uint64_t half = incoming.count / 2;
        bool is_before = incoming.items[half - 1] < edges.first;
        incoming = is_before ? (Numbers){incoming.items + half, incoming.count - half}
                             : (Numbers){incoming.items, half};
    }
    return incoming.count ? heap_slot(heap, *incoming.items) : SLOT_INTERNAL;
}

static void give_step(Cursor *cursor, FieldId field, sqlite3_context *result) {
    ObjectIndex object = (ObjectIndex)cursor->row;
    if (field == FIELD_DEPTH) {
        sqlite3_result_int64(result, (int64_t)cursor->taken - 1);
    } else if (field != FIELD_VIA) {
        give_object(cursor, field, result);
    } else if (cursor->taken == 1) {
        sqlite3_result_text(result, heap_root_kind(cursor->query->heap, object), -1, SQLITE_STATIC);
    } else {
        ObjectIndex source = heap_above(cursor->query->heap, COLUMN_NEAREST, object);
        give_via(cursor->host, result,
                 vias_key(cursor->host->vias, source, slot_between(cursor, source, object), object));
    }
}

// ---- entries

static void keep_entry(void *cursor, Entry entry) {
    LONG_ARRAY_PUSH(&((Cursor *)cursor)->entries, entry);
}

static void start_entries(Cursor *cursor, sqlite3_value *argument) {
    ObjectIndex collection = host_object(cursor->host, argument);
    if (collection != cursor->subject) {
        cursor->subject = collection;
        cursor->entries.count = 0;
        if (collection != NO_OBJECT) collection_visit(cursor->query, collection, keep_entry, cursor);
    }
    cursor->run.count = cursor->entries.count;
}

static void give_entry(Cursor *cursor, FieldId field, sqlite3_context *result) {
    Entry entry = cursor->entries.items[cursor->row];
    host_give_address(cursor->host, result, field == FIELD_KEY ? entry.key : entry.value);
}

#define FIELDS(...) .fields = {__VA_ARGS__}, .field_count = sizeof((FieldId[]){__VA_ARGS__}) / sizeof(FieldId)
#define OBJECT_FIELDS                                                                                        \
    FIELD_ADDRESS, FIELD_CLASS, FIELD_SHALLOW, FIELD_RETAINED, FIELD_DOMINATOR, FIELD_REACHABILITY

const TableKind VIRTUAL_TABLES[] = {
    {.name = "objects", FIELDS(OBJECT_FIELDS), .give = give_object},
    {.name = "refs", FIELDS(FIELD_SOURCE, FIELD_TARGET, FIELD_VIA), .give = give_ref},
    {.name = "instances",
     FIELDS(OBJECT_FIELDS),
     .give = give_object,
     .parameter = "'PATTERN'",
     .start = start_instances,
     .choose = choose_classes,
     .has = is_chosen_instance,
     .comes_by_class = true},
    {.name = "retained_set",
     FIELDS(OBJECT_FIELDS),
     .give = give_object,
     .parameter = "ADDRESS",
     .start = start_retained,
     .choose = choose_retained,
     .has = is_retained},
    {.name = "retained",
     FIELDS(OBJECT_FIELDS),
     .give = give_object,
     .parameter = "'PATTERN' or ADDRESSES",
     .start = start_retained,
     .choose = choose_freed,
     .has = is_retained},
    {.name = "root_path",
     FIELDS(FIELD_DEPTH, FIELD_VIA, OBJECT_FIELDS),
     .give = give_step,
     .parameter = "ADDRESS",
     .start = start_path},
    {.name = "entries",
     FIELDS(FIELD_KEY, FIELD_VALUE),
     .give = give_entry,
     .parameter = "ADDRESS",
     .start = start_entries},
};

const size_t VIRTUAL_TABLE_COUNT = COUNT_OF(VIRTUAL_TABLES);
