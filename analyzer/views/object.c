#include "analyzer/views/object.h"

#include "analyzer/heap/names.h"
#include "analyzer/heap/search.h"
#include "analyzer/queries/lists.h"
#include "analyzer/views/readable.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

enum { MOST_CHARACTERS = 10000, BYTES_PER_LINE = 16 };

typedef struct {
    DocNode *parent;
    Query *query;
    ObjectIndex object;
    Page page;
    size_t most_characters;
    Arena arena;
} View;

static DocValue value_of(View *view, ObjectIndex object, size_t most) {
    return view->query->hides_contents ? doc_null() : readable_value(view->query, object, most, &view->arena);
}

static DocValue summary(View *view, ObjectIndex object) {
    bool is_value = value_of(view, object, 0).type != DOC_NULL;
    return (is_value ? doc_text : doc_name)(readable_summary(view->query, object, is_value, &view->arena));
}

// For scripts: the value that it stands for, or else its address.
static DocValue value_or_address(View *view, ObjectIndex object) {
    DocValue value = value_of(view, object, view->most_characters);
    return value.type == DOC_NULL ? view_address(view->query->heap, object) : value;
}

static DocValue class_of(const Heap *heap, ObjectIndex object) {
    return doc_name(object == NO_OBJECT ? NULL : heap_class(heap, object)->name);
}

static DocValue retained_by(const Heap *heap, ObjectIndex object) {
    return object == NO_OBJECT ? doc_blank() : doc_bytes(heap_get(heap, COLUMN_RETAINED, object));
}

static DocValue primitive_for_people(View *view, HprofType type, uint64_t bits) {
    ShortText room;
    const char *text = value_for_scripts(readable_primitive(type, bits, &view->arena), &room);
    return doc_text(arena_format(&view->arena, type == HPROF_CHAR ? "'%s'" : "%s", text));
}

static void add_facts(View *view) {
    Query *query = view->query;
    const Heap *heap = query->heap;
    DocNode *parent = view->parent;
    ObjectIndex object = view->object, dominator = heap_above(heap, COLUMN_DOMINATOR, object);
    Reachability level = heap_reachability(heap, object);
    doc_field(parent, "address", NULL, view_address(heap, object));
    doc_field(parent, "class", NULL, class_of(heap, object));
    DocValue value = value_of(view, object, view->most_characters);
    if (heap_class(heap, object)->element_type == HPROF_CHAR && !query->hides_contents)
        value = doc_text(values_string(query, object, view->most_characters, &view->arena));
    if (value.type != DOC_NULL) doc_field(parent, "value", "Value", value);
    int64_t size = collection_size(query, object);
    if (size >= 0)
        doc_field(parent, "size", heap_class(heap, object)->element_type ? "Length" : "Size",
                  doc_count((uint64_t)size));
    if (heap_is_class(heap, object)) {
        const Class *klass = &heap->classes.items[object];
        doc_field(parent, "class_object_of", NULL, doc_name(klass->name));
        doc_field(parent, "instances", "Instances", doc_count(klass->totals.instances));
    }
    doc_field(parent, "shallow", "Shallow", doc_bytes(heap_get(heap, COLUMN_SHALLOW, object)));
    doc_field(parent, "retained", "Retained", retained_by(heap, object));
    doc_field(parent, "dominator", NULL, view_address(heap, dominator));
    if (dominator != NO_OBJECT)
        doc_field(
            parent, NULL, "Dominator",
            doc_name(arena_format(&view->arena, "%s at %s", view_object_name(heap, dominator, &view->arena),
                                  text_address(heap_get(heap, COLUMN_ADDRESS, dominator)).text)));
    doc_field(parent, "reachability", level == REACH_STRONG ? NULL : "Reachability",
              doc_text(REACHABILITY_NAMES[level]));
    const char *root = heap_root_kind(heap, object);
    doc_field(parent, "gc_root", root ? "GC root" : NULL, doc_text(root));
}

// From the index alone, only the references are known.
static FieldValues reference_fields(View *view, ObjectIndex object) {
    const Heap *heap = view->query->heap;
    Edges edges = heap_class(heap, object)->element_type ? (Edges){0} : heap_edges(heap, object);
    FieldValues values = {.items = arena_new(&view->arena, edges.end - edges.first, sizeof(FieldValue))};
    for (uint64_t edge = edges.first; edge < edges.end; edge++) {
        DeclaredField found = heap_slot_field(heap, object, heap_slot(heap, edge));
        if (found.field)
            values.items[values.count++] =
                (FieldValue){found.field->name, found.declarer, HPROF_OBJECT,
                             heap_get(heap, COLUMN_ADDRESS, heap_target(heap, edge)), found.field};
    }
    return values;
}

// Older JVMs write each class's fields backwards, which shows in String: its source starts with `value`.
static void restore_source_order(const Heap *heap, FieldValues values) {
    const FieldHandle *value = NULL;
    for (ClassIndex i = 0; i < heap->classes.count && !value; i++)
        if (binding_is(&heap->binding, i, CLASSES_STRING))
            value = binding_field(&heap->binding, i, FIELD_STRING_VALUE, false);
    if (!value || value->index == 0 || heap->summary.is_android) return;
    for (size_t first = 0, end = 0; first < values.count; first = end) {
        while (end < values.count && values.items[end].declarer == values.items[first].declarer) end++;
        for (size_t low = first, high = end - 1; low < high; low++, high--) {
            FieldValue kept = values.items[low];
            values.items[low] = values.items[high];
            values.items[high] = kept;
        }
    }
}

// The fields of an instance, or the statics of a class object. A NULL label hides them from people.
static void add_fields(View *view, ObjectIndex object, const char *key, const char *label) {
    Query *query = view->query;
    const Heap *heap = query->heap;
    FieldValues fields =
        values_available(query) ? values_fields(query, object, &view->arena) : reference_fields(view, object);
    if (!heap_is_class(heap, object)) restore_source_order(heap, fields);
    // Statics in angle brackets are the VM's own, and come last.
    while (object != view->object && fields.count > 0 && fields.items[fields.count - 1].name[0] == '<')
        fields.count--;
    DocNode *values = doc_section(view->parent, key, NULL);
    DocNode *table = DOC_TABLE(view->parent, NULL, fields.count ? label : NULL, {"field", "Name"},
                               {"address", "Address"}, {"retained", "Retained"}, {"value", "Value"});
    if (object == view->object && fields.count > 0) doc_main_rows(table);
    Map names = {0};
    for (const FieldValue *field = fields.items; field < fields.items + fields.count; field++) {
        // A subclass's field may hide one of the same name.
        const char *name =
            map_add(&names, map_text_key(field->name), 1) == 1
                ? field->name
                : arena_format(&view->arena, "%s.%s", name_simple(heap->classes.items[field->declarer].name),
                               field->name);
        if (field->type != HPROF_OBJECT) {
            DocValue hidden =
                doc_text(arena_format(&view->arena, "(hidden %s)", HPROF_TYPES[field->type].name));
            bool is_hidden = query->hides_contents;
            doc_field(values, name, NULL,
                      is_hidden ? hidden : readable_primitive(field->type, field->bits, &view->arena));
            DOC_ROW(table, doc_name(name), doc_blank(), doc_blank(),
                    is_hidden ? hidden : primitive_for_people(view, field->type, field->bits));
            continue;
        }
        ObjectIndex target = field->bits ? heap_find(heap, field->bits) : NO_OBJECT;
        bool is_missing = field->bits && target == NO_OBJECT;
        doc_field(values, name, NULL, is_missing ? doc_address(field->bits) : value_or_address(view, target));
        DOC_ROW(table, doc_name(name), field->bits ? doc_address(field->bits) : doc_blank(),
                retained_by(heap, target),
                is_missing ? doc_text("(not in the dump)") : summary(view, target));
    }
    map_destroy(&names);
}

static void add_hex_lines(View *view, const uint8_t *bytes, uint64_t start, uint64_t count) {
    DocNode *lines = doc_lines(view->parent, NULL, "Elements");
    for (uint64_t first = 0; first < count; first += BYTES_PER_LINE) {
        char digits[3 * BYTES_PER_LINE + 1] = "", letters[BYTES_PER_LINE + 1] = "";
        for (size_t i = 0; i < MIN(count - first, BYTES_PER_LINE); i++) {
            snprintf(digits + 3 * i, sizeof digits - 3 * i, "%02x ", bytes[first + i]);
            letters[i] =
                isascii(bytes[first + i]) && isprint(bytes[first + i]) ? (char)bytes[first + i] : '.';
        }
        doc_line(lines, "%8" PRIu64 "  %-*s %s", start + first, 3 * BYTES_PER_LINE, digits, letters);
    }
}

static void add_primitive_elements(View *view, HprofType type) {
    if (view->query->hides_contents) return;
    uint64_t length = heap_get(view->query->heap, COLUMN_LENGTH, view->object),
             per_row = type == HPROF_BYTE ? BYTES_PER_LINE : 1;
    uint64_t start = MIN(length, view->page.offset * per_row),
             count = MIN(length - start, MIN(length, view->page.count) * per_row);
    const uint8_t *bytes = values_elements(view->query, view->object, start, count);
    if (!bytes || count == 0) return;
    DocNode *table = DOC_TABLE(view->parent, "elements", type == HPROF_BYTE ? NULL : "Elements",
                               {"index", "Index"}, {"value", "Value"});
    doc_main_rows(table);
    unsigned size = HPROF_TYPES[type].bytes;
    for (uint64_t i = 0; i < count; i++)
        DOC_ROW(table, doc_integer((int64_t)(start + i)),
                readable_primitive(type, hprof_value(bytes + i * size, size), &view->arena));
    if (type == HPROF_BYTE) add_hex_lines(view, bytes, start, count);
    view_rest(view->parent, start + count, length, "elements");
}

static DocNode *start_elements(View *view, bool has_any, bool has_index) {
    DocNode *table =
        DOC_TABLE(view->parent, "elements", has_any ? "Elements" : NULL,
                  {has_index ? "index" : NULL, has_index ? "Index" : NULL}, {"address", "Address"},
                  {"retained", "Retained"}, {"class", NULL}, {"value", NULL}, {NULL, "Value"});
    doc_main_rows(table);
    return table;
}

static void add_element(View *view, DocNode *table, int64_t index, ObjectIndex element) {
    DOC_ROW(table, doc_integer(index), view_address(view->query->heap, element),
            retained_by(view->query->heap, element), class_of(view->query->heap, element),
            value_or_address(view, element), summary(view, element));
}

static Edges edges_of_page(Edges all, Page page) {
    uint64_t count = all.end - all.first;
    return (Edges){all.first + MIN(count, page.offset), all.first + MIN(count, page_end(page))};
}

static void add_array_elements(View *view) {
    const Heap *heap = view->query->heap;
    Edges edges = collection_array_edges(heap, view->object), shown = edges_of_page(edges, view->page);
    DocNode *table = start_elements(view, shown.first < shown.end, true);
    for (uint64_t edge = shown.first; edge < shown.end; edge++)
        add_element(view, table, heap_slot(heap, edge) - SLOT_FIRST, heap_target(heap, edge));
    view_rest(view->parent, page_end(view->page), edges.end - edges.first, "elements that are not null");
}

static void add_entries(View *view, EntryPage entries) {
    const Heap *heap = view->query->heap;
    DocNode *table =
        DOC_TABLE(view->parent, "entries", entries.count ? "Entries" : NULL, {"key", NULL},
                  {"key_address", NULL}, {"value", NULL}, {NULL, "Key"}, {"value_address", "Value's address"},
                  {"retained", "Retained"}, {NULL, "Value"});
    doc_main_rows(table);
    for (const Entry *entry = entries.items; entry < entries.items + entries.count; entry++) {
        DocValue key = summary(view, entry->key);
        if (key.type == DOC_NAME && entry->key != NO_OBJECT)
            key =
                doc_name(arena_format(&view->arena, "%s %s", name_simple(heap_class(heap, entry->key)->name),
                                      text_address(heap_get(heap, COLUMN_ADDRESS, entry->key)).text));
        DOC_ROW(table, value_or_address(view, entry->key), view_address(heap, entry->key),
                value_or_address(view, entry->value), key, view_address(heap, entry->value),
                retained_by(heap, entry->value), summary(view, entry->value));
    }
}

static void add_contents(View *view) {
    Query *query = view->query;
    const Heap *heap = query->heap;
    HprofType type = heap_class(heap, view->object)->element_type;
    if (type == HPROF_OBJECT) add_array_elements(view);
    if (type && type != HPROF_OBJECT) add_primitive_elements(view, type);
    int64_t size = type ? -1 : collection_size(query, view->object);
    if (size < 0) return;
    EntryPage entries = list_entries(query, view->object, view->page);
    // A wrapper may be around a map's entry set.
    bool is_map = collection_kind(heap, heap_class_index(heap, view->object)) == COLLECTION_MAP ||
                  (entries.count > 0 && entries.items[0].key != NO_OBJECT);
    if (is_map) {
        add_entries(view, entries);
    } else {
        DocNode *table = start_elements(view, entries.count > 0, false);
        for (size_t i = 0; i < entries.count; i++) add_element(view, table, 0, entries.items[i].value);
    }
    if (entries.total > page_end(view->page))
        view_rest(view->parent, page_end(view->page), MAX((uint64_t)size, entries.total),
                  is_map ? "entries" : "elements");
    else if (entries.total < (uint64_t)size)
        doc_paragraph(view->parent, NULL, "Not shown, since they are null or no objects: %s.",
                      text_count((uint64_t)size - entries.total).text);
}

const char *view_edge_name(Query *query, ObjectIndex source, uint64_t edge, Arena *arena) {
    const Heap *heap = query->heap;
    Slot slot = heap_slot(heap, edge);
    if (slot >= SLOT_FIRST && heap_class(heap, source)->element_type)
        return arena_format(arena, "[%u]", slot - SLOT_FIRST);
    const Field *field = slot >= SLOT_FIRST ? heap_slot_field(heap, source, slot).field : NULL;
    if (field) return field->name;
    return link_text(link_of_edge(query, source, slot, heap_target(heap, edge), ROLE_PLAIN, source, arena),
                     arena);
}

static DocNode *start_references(View *view, const char *key, const char *label) {
    return DOC_TABLE(view->parent, key, label, {"via", "Through"}, {"address", "Address"},
                     {"retained", "Retained"}, {"class", NULL}, {NULL, "Object"});
}

static void add_reference(View *view, DocNode *table, ObjectIndex source, uint64_t edge, ObjectIndex shown) {
    DOC_ROW(table, doc_name(view_edge_name(view->query, source, edge, &view->arena)),
            view_address(view->query->heap, shown), retained_by(view->query->heap, shown),
            class_of(view->query->heap, shown), summary(view, shown));
}

static void add_only_outgoing(View *view) {
    const Heap *heap = view->query->heap;
    Edges edges = heap_edges(heap, view->object), shown = edges_of_page(edges, view->page);
    doc_field(view->parent, "references_out_count", NULL, doc_count(edges.end - edges.first));
    DocNode *table = start_references(view, "references_out", shown.first < shown.end ? "Points to" : NULL);
    for (uint64_t edge = shown.first; edge < shown.end; edge++)
        add_reference(view, table, view->object, edge, heap_target(heap, edge));
    view_rest(view->parent, page_end(view->page), edges.end - edges.first, "references");
}

// People have seen the fields and elements already, and get only the other references.
static void add_outgoing(View *view) {
    const Heap *heap = view->query->heap;
    Edges edges = heap_edges(heap, view->object);
    Edges listed = heap_class(heap, view->object)->element_type ? edges_of_page(edges, view->page) : edges;
    uint64_t others = 0;
    doc_field(view->parent, "references_out_count", NULL, doc_count(edges.end - edges.first));
    DocNode *all = start_references(view, "references_out", NULL), *shown = NULL;
    for (uint64_t edge = listed.first; edge < listed.end; edge++) {
        Slot slot = heap_slot(heap, edge);
        bool is_other = slot < SLOT_FIRST && !slot_is_referent(slot);
        if (is_other && others++ >= view->page.count) continue;
        add_reference(view, all, view->object, edge, heap_target(heap, edge));
        if (!is_other) continue;
        if (!shown) shown = start_references(view, NULL, "Also points to");
        add_reference(view, shown, view->object, edge, heap_target(heap, edge));
    }
    view_rest(view->parent, view->page.count, others, "references");
}

static void add_incoming(View *view) {
    Incoming incoming = search_incoming_after(view->query, view->object, view->page.offset, view->page.count);
    doc_field(view->parent, "references_in_count", NULL, doc_count(incoming.count));
    DocNode *table = start_references(view, "references_in", incoming.first.count ? "Pointed to by" : NULL);
    for (size_t i = 0; i < incoming.first.count; i++) {
        ObjectIndex source = heap_edge_source(view->query->heap, incoming.first.items[i]);
        add_reference(view, table, source, incoming.first.items[i], source);
    }
    view_rest(view->parent, page_end(view->page), incoming.count, "references");
    free(incoming.first.items);
}

static void add_whole(View *view) {
    Query *query = view->query;
    const Heap *heap = query->heap;
    ObjectIndex object = view->object;
    bool is_class = heap_is_class(heap, object);
    add_facts(view);
    if (!values_available(query))
        doc_paragraph(view->parent, NULL,
                      "The index has references but no values. Name the dump itself to see those.");
    add_fields(view, object, "fields", is_class ? "Statics" : "Fields");
    add_contents(view);
    // The statics of the JDK's classes are constants that would bury the rest.
    bool is_platform = heap_origin(heap, heap_class(heap, object)->name) == ORIGIN_PLATFORM;
    add_fields(view, is_class ? object : heap_class_index(heap, object), "statics",
               is_class || is_platform ? NULL : "Statics of its class");
    add_outgoing(view);
    add_incoming(view);
}

void view_object(DocNode *parent, Query *query, ObjectIndex object, ObjectPart part, Page page) {
    static void (*const ADD_PART[])(View * view) = {[OBJECT_CONTENTS] = add_contents,
                                                    [OBJECT_INCOMING] = add_incoming,
                                                    [OBJECT_OUTGOING] = add_only_outgoing,
                                                    [OBJECT_WHOLE] = add_whole};
    View view = {parent, query, object, page, page.count == UINT64_MAX ? SIZE_MAX : MOST_CHARACTERS, {0}};
    ADD_PART[part](&view);
    arena_destroy(&view.arena);
}
