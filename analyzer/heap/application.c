#include "analyzer/heap/application.h"

#include "analyzer/heap/values.h"
#include "base/text.h"

#include <string.h>

enum { LONGEST_PATH = 4096 };

typedef enum { SOURCE_NONE, SOURCE_FOLDER, SOURCE_JAR } Source;

typedef struct {
    Query *query;
    PackageOrigins packages;
    Map places;  // in the packages, by name
    Map sources; // by protection domain
    Arena scratch;
} Search;

static ObjectIndex protection_domain(const Heap *heap, ClassIndex klass) {
    Edges edges = heap_edges(heap, klass);
    for (uint64_t edge = edges.first; edge < edges.end; edge++)
        if (heap_slot(heap, edge) == SLOT_INTERNAL &&
            heap_is(heap, heap_target(heap, edge), CLASSES_PROTECTION_DOMAIN))
            return heap_target(heap, edge);
    return NO_OBJECT;
}

static ObjectIndex code_location(const Heap *heap, ObjectIndex domain) {
    return heap_reference(heap, heap_reference(heap, domain, FIELD_CODE_SOURCE), FIELD_CODE_LOCATION);
}

ObjectIndex application_code_path(const Heap *heap, ObjectIndex domain) {
    return heap_reference(heap, code_location(heap, domain), FIELD_URL_PATH);
}

const char *application_folder_sign(const Knowledge *knowledge, const char *path, size_t *length) {
    const Names *folders = &knowledge->words.items[WORDS_CLASS_FOLDERS];
    for (size_t i = 0; i < folders->count; i++) {
        *length = strlen(folders->items[i]);
        if (strstr(path, folders->items[i])) return strstr(path, folders->items[i]);
    }
    *length = 1;
    // The address of a jar inside a jar ends with "!/".
    return text_ends_with(path, "/") && !strchr(path, '!') ? strrchr(path, '/') : NULL;
}

static Source read_source(Search *search, ObjectIndex domain) {
    const Heap *heap = search->query->heap;
    if (code_location(heap, domain) == NO_OBJECT) return SOURCE_NONE;
    const char *path =
        values_string(search->query, application_code_path(heap, domain), LONGEST_PATH, &search->scratch);
    size_t length;
    return path && application_folder_sign(heap->knowledge, path, &length) ? SOURCE_FOLDER : SOURCE_JAR;
}

static Source source_of(Search *search, ObjectIndex domain) {
    if (domain == NO_OBJECT) return SOURCE_NONE;
    if (!map_has(&search->sources, domain)) map_put(&search->sources, domain, read_source(search, domain));
    return (Source)map_get(&search->sources, domain);
}

// Notes the part of the class's package that names its maker: "com.acme", or "org.apache.acme" below a
// package that the packs know.
static void note_maker(Search *search, const char *name, Origin origin) {
    Origin known;
    size_t package = class_name_package_length(name),
           length = packages_find(&search->query->heap->knowledge->origins, name, &known);
    if (package == 0 || (length > 0 && origin != ORIGIN_APPLICATION)) return;
    if (length == 0) length = strcspn(name, ".");
    if (length < package) length += 1 + strcspn(name + length + 1, ".");
    const char *maker = arena_text_of(&search->scratch, name, length);
    uint64_t place = map_put_first(&search->places, map_text_key(maker), search->packages.count);
    if (place == search->packages.count)
        ARRAY_PUSH(&search->packages, (PackageOrigin){arena_text(&search->query->arena, maker), origin});
}

static ClassIndex find_main_class(const Heap *heap) {
    ObjectIndex main = heap_static_reference(heap, FIELD_MAIN_CLASS);
    return heap_is_class(heap, main) && !binding_is(&heap->binding, main, CLASSES_LAUNCHER) ? main : NO_CLASS;
}

PackageOrigins application_find(Query *query) {
    const Heap *heap = query->heap;
    Search search = {.query = query};
    const Class *classes = heap->classes.items;
    ClassIndex main = find_main_class(heap);
    bool is_found = main != NO_CLASS;
    ObjectIndex main_domain = is_found ? protection_domain(heap, main) : NO_OBJECT;
    if (is_found) note_maker(&search, classes[main].name, ORIGIN_APPLICATION);
    ARRAY(ClassIndex) from_other_jars = {0};
    for (ClassIndex i = 0; i < heap->classes.count; i++) {
        ObjectIndex domain = classes[i].loader == NO_OBJECT ? NO_OBJECT : protection_domain(heap, i);
        Source source = source_of(&search, domain);
        is_found |= source == SOURCE_FOLDER;
        // A proxy or a lambda shares the domain of the class that asked for it.
        if (source == SOURCE_FOLDER &&
            heap_stable_name(heap, classes[i].name, &search.scratch) == classes[i].name)
            note_maker(&search, classes[i].name, ORIGIN_APPLICATION);
        if (source == SOURCE_JAR && domain != main_domain) ARRAY_PUSH(&from_other_jars, i);
    }
    for (size_t i = 0; is_found && i < from_other_jars.count; i++)
        note_maker(&search, classes[from_other_jars.items[i]].name, ORIGIN_LIBRARY);
    free(from_other_jars.items);
    map_destroy(&search.places);
    map_destroy(&search.sources);
    arena_destroy(&search.scratch);
    return search.packages;
}
