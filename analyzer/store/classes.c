#include "analyzer/store/classes.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

// A list of fields is stored as text, "L next;I hash;": a JVM allows no semicolon in a name.
static const char *join_fields(Fields fields, Arena *arena) {
    size_t size = 1;
    for (uint32_t i = 0; i < fields.count; i++) size += strlen(fields.items[i].name) + 3;
    char *text = arena_new(arena, size, 1), *out = text;
    for (uint32_t i = 0; i < fields.count; i++) {
        *out++ = HPROF_TYPES[fields.items[i].type].descriptor;
        *out++ = ' ';
        for (const char *letter = fields.items[i].name; *letter; letter++)
            *out++ = *letter == ';' ? '?' : *letter;
        *out++ = ';';
    }
    return text;
}

static Fields split_fields(const char *stored, Arena *arena) {
    Fields fields = {0};
    size_t count = 0;
    for (const char *letter = stored; *letter; letter++) count += *letter == ';';
    if (count == 0) return fields;
    fields.items = arena_new(arena, count, sizeof *fields.items);
    for (char *text = arena_text(arena, stored), *end; (end = strchr(text, ';')); text = end + 1) {
        Field field = {.name = end - text >= 2 ? text + 2 : end, .type = HPROF_OBJECT};
        for (HprofType type = HPROF_BOOLEAN; type < HPROF_TYPE_LIMIT; type++)
            if (HPROF_TYPES[type].descriptor == text[0]) field.type = type;
        *end = '\0';
        fields.items[fields.count++] = field;
    }
    return fields;
}

void classes_save(const Classes *classes, Store *store) {
    Arena arena = {0};
    StoreRows rows = store_rows_begin(store, "classes", "ultooullllltt");
    for (ClassIndex i = 0; i < classes->count; i++) {
        const Class *klass = &classes->items[i];
        store_rows_add(&rows, i, klass->address, klass->name, klass->super, klass->loader,
                       klass->instance_size, klass->totals.instances, klass->totals.shallow,
                       klass->totals.retained, klass->unreachable_instances, klass->unreachable_bytes,
                       join_fields(klass->fields, &arena), join_fields(klass->statics, &arena));
    }
    store_rows_end(&rows);
    arena_destroy(&arena);
}

Classes classes_load(Store *store, Arena *arena) {
    enum {
        ADDRESS = 1,
        NAME,
        SUPER,
        LOADER,
        SIZE,
        INSTANCES,
        SHALLOW,
        RETAINED,
        LOST,
        LOST_BYTES,
        FIELDS,
        STATICS
    };
    ARRAY(Class) loaded = {0};
    for (TableScan scan = table_scan(store, "classes"); table_next(&scan);) {
        const TableCell *cells = scan.cells;
        ARRAY_PUSH(&loaded,
                   (Class){
                       .address = cells[ADDRESS].number,
                       .name = arena_text(arena, cells[NAME].text),
                       .super = cell_index(cells[SUPER], MOST_OBJECTS),
                       .loader = cell_index(cells[LOADER], MOST_OBJECTS),
                       .element_type = class_name_element_type(cells[NAME].text),
                       .instance_size = (uint32_t)cells[SIZE].number,
                       .totals = {cells[INSTANCES].number, cells[SHALLOW].number, cells[RETAINED].number},
                       .unreachable_instances = cells[LOST].number,
                       .unreachable_bytes = cells[LOST_BYTES].number,
                       .fields = split_fields(cells[FIELDS].text, arena),
                       .statics = split_fields(cells[STATICS].text, arena),
                   });
    }
    Classes classes = {loaded.items, (uint32_t)loaded.count};
    if (classes.count == 0 || classes_find_endless(&classes) != NO_CLASS)
        store_damaged(store, "its classes are wrong");
    return classes;
}

ClassIndex classes_find(const Classes *classes, const char *name) {
    for (ClassIndex i = 0; i < classes->count; i++)
        if (strcmp(classes->items[i].name, name) == 0) return i;
    return NO_CLASS;
}

bool classes_extends(const Classes *classes, ClassIndex index, const char *name) {
    for (; index != NO_CLASS; index = classes->items[index].super)
        if (strcmp(classes->items[index].name, name) == 0) return true;
    return false;
}

ClassIndex classes_find_endless(const Classes *classes) {
    for (ClassIndex i = 0; i < classes->count; i++) {
        unsigned depth = 0;
        for (ClassIndex above = classes->items[i].super; above != NO_CLASS;
             above = classes->items[above].super)
            if (above >= classes->count || ++depth > MOST_SUPERCLASSES) return i;
    }
    return NO_CLASS;
}

int fields_find(Fields fields, const char *name) {
    for (uint32_t i = 0; i < fields.count; i++)
        if (strcmp(fields.items[i].name, name) == 0) return (int)i;
    return -1;
}

HprofType class_name_element_type(const char *name) {
    if (!text_ends_with(name, "[]")) return 0;
    for (HprofType type = HPROF_BOOLEAN; type < HPROF_TYPE_LIMIT; type++)
        if (strlen(name) == strlen(HPROF_TYPES[type].name) + 2 &&
            text_starts_with(name, HPROF_TYPES[type].name))
            return type;
    return HPROF_OBJECT;
}

size_t class_name_package_length(const char *name) {
    // A lambda's name may have a dot after its dollar sign.
    const char *dot = memrchr(name, '.', strcspn(name, "$"));
    return dot ? (size_t)(dot - name) : 0;
}
