#include "analyzer/graph/catalog.h"

#include <inttypes.h>

// Classes that have no id get the lowest free addresses, as in MAT.
enum { INVENTED_ADDRESS_STEP = 8 };

const char *catalog_symbol(Catalog *catalog, HprofId id) {
    uint64_t known = map_get(&catalog->symbols, id);
    if (known != MAP_MISSING) return (const char *)(uintptr_t)known;
    const char *text = hprof_outline_symbol(catalog->outline, id, &catalog->arena);
    return (const char *)(uintptr_t)map_put_first(&catalog->symbols, id, (uintptr_t)(text ? text : ""));
}

uint64_t catalog_static(const Catalog *catalog, const char *class_name, const char *field) {
    ClassIndex index = classes_find(&catalog->classes, class_name);
    int place = index == NO_CLASS ? -1 : fields_find(catalog->classes.items[index].statics, field);
    return place < 0 ? 0 : catalog->sources[index].record.statics[place].value;
}

static Fields name_fields(Catalog *catalog, const HprofField *records, uint32_t count) {
    Fields fields = {count ? arena_new(&catalog->arena, count, sizeof(Field)) : NULL, count};
    for (uint32_t i = 0; i < count; i++)
        fields.items[i] = (Field){catalog_symbol(catalog, records[i].name), records[i].type};
    return fields;
}

// `name` is NULL for a class that the dump itself may name.
static ClassIndex add_class(Catalog *catalog, ClassSource source, const char *name, bool is_array) {
    HprofId id = source.record.id;
    ClassIndex index = catalog_class(catalog, id);
    if (index != NO_CLASS) return index;
    if (!name) name = hprof_outline_class_name(catalog->outline, id, &catalog->arena);
    if (!name || !name[0])
        name = arena_format(&catalog->arena, "unknown-class@0x%" PRIx64 "%s", id, is_array ? "[]" : "");
    index = catalog->classes.count++;
    map_put(&catalog->numbers, id, index);
    catalog->sources[index] = source;
    catalog->classes.items[index] = (Class){
        .address = id,
        .name = name,
        .loader = NO_OBJECT,
        .element_type = class_name_element_type(name),
        .fields = name_fields(catalog, source.record.fields, source.record.field_count),
        .statics = name_fields(catalog, source.record.statics, source.record.static_count),
    };
    return index;
}

static ClassIndex require_class(Catalog *catalog, const char *name) {
    ClassIndex index = classes_find(&catalog->classes, name);
    if (index != NO_CLASS) return index;
    HprofId id = INVENTED_ADDRESS_STEP;
    while (map_has(&catalog->numbers, id)) id += INVENTED_ADDRESS_STEP;
    return add_class(catalog, (ClassSource){.record.id = id}, name, false);
}

static void add_mentioned_classes(Catalog *catalog, const Survey *survey, const HeapModel *model) {
    for (size_t i = 0; i < survey->uses.count; i++) {
        const ClassUse *use = &survey->uses.items[i];
        ClassIndex index = add_class(catalog, (ClassSource){.record.id = use->id}, NULL, use->is_array);
        catalog->sources[index].field_bytes = use->field_bytes;
    }
    for (size_t i = 0; i < survey->classes.count; i++) {
        HprofId super = survey->classes.items[i].record.super;
        if (super) add_class(catalog, (ClassSource){.record.id = super}, NULL, false);
    }
    catalog->class_class = require_class(catalog, "java.lang.Class");
    if (model->has_boot_loader_object)
        catalog->loader_class = require_class(catalog, "java.lang.ClassLoader");
    for (HprofType type = HPROF_BOOLEAN; type < HPROF_TYPE_LIMIT; type++)
        if (survey->element_types >> type & 1)
            catalog->primitive_arrays[type] =
                require_class(catalog, arena_format(&catalog->arena, "%s[]", HPROF_TYPES[type].name));
}

bool catalog_create(Catalog *catalog, const Survey *survey, HprofOutline *outline, const HeapModel *model,
                    Error *error) {
    size_t most = 2 * survey->classes.count + survey->uses.count + HPROF_TYPE_LIMIT;
    *catalog = (Catalog){.classes.items = memory_new(most, sizeof(Class)),
                         .sources = memory_new(most, sizeof(ClassSource)),
                         .boot_loader = NO_OBJECT,
                         .file = outline->window.file,
                         .outline = outline};
    hprof_outline_load_names(outline);
    for (size_t i = 0; i < survey->classes.count; i++) {
        const DumpedClass *dumped = &survey->classes.items[i];
        add_class(catalog, (ClassSource){.record = dumped->record, .offset = dumped->offset}, NULL, false);
    }
    add_mentioned_classes(catalog, survey, model);
    for (ClassIndex i = 0; i < catalog->classes.count; i++) {
        HprofId super = catalog->sources[i].record.super;
        catalog->classes.items[i].super = super ? catalog_class(catalog, super) : NO_CLASS;
    }
    catalog->first_dumped_object = catalog->classes.count;
    if (model->has_boot_loader_object) {
        catalog->boot_loader = catalog->first_dumped_object++;
        map_put_first(&catalog->numbers, 0, catalog->boot_loader);
    }
    ClassIndex endless = classes_find_endless(&catalog->classes);
    if (endless == NO_CLASS) return true;
    return error_input(error,
                       "%s: offset %" PRIu64 ": the superclasses of %s form a cycle or number more than %d",
                       outline->window.file->name, catalog->sources[endless].offset,
                       catalog->classes.items[endless].name, MOST_SUPERCLASSES);
}

void catalog_destroy(Catalog *catalog) {
    free(catalog->classes.items);
    free(catalog->sources);
    map_destroy(&catalog->numbers);
    map_destroy(&catalog->symbols);
    arena_destroy(&catalog->arena);
}
