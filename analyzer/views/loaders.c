#include "analyzer/views/loaders.h"

#include "analyzer/heap/names.h"
#include "analyzer/heap/search.h"
#include "analyzer/ownership/owners.h"

#include <string.h>

enum { BOOT = 0 };

// The JVM's own loaders live as long as it does, and those of reflection as long as their method.
static const char *const UNPINNED_PACKAGES[] = {"jdk.internal.", "sun.misc.Launcher", "sun.reflect.",
                                                "java.lang.BootClassLoader"};

// One loader, or the sum of several.
typedef struct {
    ObjectIndex object; // of a sum, the one that retains most; NO_OBJECT for the boot loader
    const char *name;
    uint64_t count, classes, instances, retained;
    uint32_t first_child, next_sibling; // BOOT for none
} Loader;

typedef ARRAY(Loader) Loaders;

typedef struct {
    Heap *heap;
    ViewOptions options;
    Loaders loaders; // the boot loader, then the largest first
    Map places;      // by object
    Arena arena;
} View;

static int compare_loaders(const void *left_item, const void *right_item) {
    const Loader *left = left_item, *right = right_item;
    return left->retained != right->retained ? COMPARE(right->retained, left->retained)
                                             : COMPARE(left->object, right->object);
}

static void find_loaders(View *view) {
    Heap *heap = view->heap;
    Objects objects =
        search_instances(heap, search_subclasses(heap, CLASSES_LOADER, &view->arena), UINT64_MAX);
    ARRAY_PUSH(&view->loaders, (Loader){NO_OBJECT, "(boot loader)", .count = 1});
    map_put(&view->places, NO_OBJECT, BOOT);
    for (const ObjectIndex *object = objects.items; object < objects.items + objects.count; object++) {
        // MAT's model has an object for the boot loader.
        if (heap_get(heap, COLUMN_ADDRESS, *object) == 0)
            map_put(&view->places, *object, BOOT);
        else
            ARRAY_PUSH(&view->loaders, (Loader){*object, heap_class(heap, *object)->name, .count = 1,
                                                .retained = heap_get(heap, COLUMN_RETAINED, *object)});
    }
    free(objects.items);
    Loader *loaders = view->loaders.items;
    qsort(loaders + 1, view->loaders.count - 1, sizeof *loaders, compare_loaders);
    for (size_t i = 1; i < view->loaders.count; i++) map_put(&view->places, loaders[i].object, i);
    for (const Class *klass = heap->classes.items; klass < heap->classes.items + heap->classes.count;
         klass++) {
        uint64_t place = map_get(&view->places, klass->loader);
        if (place == MAP_MISSING) continue;
        loaders[place].classes += !klass->element_type;
        loaders[place].instances += klass->totals.instances;
    }
    for (size_t i = view->loaders.count; i-- > 1;) {
        uint64_t place = map_get(&view->places, heap_reference(heap, loaders[i].object, FIELD_LOADER_PARENT));
        Loader *above = &loaders[place == MAP_MISSING ? BOOT : place];
        loaders[i].next_sibling = above->first_child;
        above->first_child = (uint32_t)i;
    }
}

// Adds the loader to the sum that has this key. A new sum gets the name.
static void add_to_sum(Loaders *sums, Map *places, uint64_t key, const char *name, const Loader *loader) {
    uint64_t place = map_put_first(places, key, sums->count);
    if (place == sums->count) ARRAY_PUSH(sums, (Loader){.object = loader->object, .name = name});
    Loader *sum = &sums->items[place];
    sum->count++;
    sum->classes += loader->classes;
    sum->instances += loader->instances;
    sum->retained += loader->retained;
}

typedef struct {
    Loader loader;
    unsigned depth;
} Row;

typedef ARRAY(Row) Rows;

// Pushes the largest children in reverse, and before them one sum for each class of the others, with all
// that lies below those.
static void push_children(View *view, Rows *stack, const Row *parent) {
    Loader *loaders = view->loaders.items;
    Loaders shown = {0}, sums = {0};
    ARRAY(uint32_t) others = {0};
    for (uint32_t at = parent->loader.first_child; at != BOOT; at = loaders[at].next_sibling) {
        if (shown.count < view->options.top)
            ARRAY_PUSH(&shown, loaders[at]);
        else
            ARRAY_PUSH(&others, at);
    }
    Map places = {0};
    for (size_t i = 0; i < others.count; i++) {
        const Loader *other = &loaders[others.items[i]];
        add_to_sum(&sums, &places, map_text_key(other->name), other->name, other);
        for (uint32_t at = other->first_child; at != BOOT; at = loaders[at].next_sibling)
            ARRAY_PUSH(&others, at);
    }
    for (size_t i = sums.count; i-- > 0;) ARRAY_PUSH(stack, (Row){sums.items[i], parent->depth + 1});
    for (size_t i = shown.count; i-- > 0;) ARRAY_PUSH(stack, (Row){shown.items[i], parent->depth + 1});
    map_destroy(&places);
    free(others.items);
    free(sums.items);
    free(shown.items);
}

static void add_tree(View *view, DocNode *parent) {
    DocNode *table = DOC_TABLE(parent, "loaders", "", {"classes", "Classes"}, {"instances", "Instances"},
                               {"retained", "Retained"}, {"address", "Address"}, {NULL, "Loader"},
                               {"class", NULL}, {"count", NULL});
    Rows stack = {0};
    for (ARRAY_PUSH(&stack, (Row){view->loaders.items[BOOT], 0}); stack.count > 0;) {
        Row row = stack.items[--stack.count];
        const Loader *loader = &row.loader;
        bool is_sum = loader->count > 1, is_boot = loader->object == NO_OBJECT;
        DOC_TREE_ROW(table, row.depth, doc_count(loader->classes), doc_count(loader->instances),
                     is_boot ? doc_null() : doc_bytes(loader->retained),
                     view_address(view->heap, is_sum ? NO_OBJECT : loader->object),
                     doc_name(is_sum ? arena_format(&view->arena, "%s more: %s",
                                                    text_count(loader->count).text, loader->name)
                                     : loader->name),
                     doc_name(is_boot ? NULL : loader->name), doc_count(loader->count));
        push_children(view, &stack, &row);
    }
    free(stack.items);
}

static int compare_copies(const void *left_item, const void *right_item) {
    const Loader *left = left_item, *right = right_item;
    return left->count != right->count ? COMPARE(right->count, left->count) : strcmp(left->name, right->name);
}

static void add_duplicates(View *view, DocNode *parent) {
    Heap *heap = view->heap;
    Loaders sums = {0};
    Map places = {0}, definitions = {0};
    for (ClassIndex i = 0; i < heap->classes.count; i++) {
        const Class *klass = &heap->classes.items[i];
        uint64_t key = map_text_key(klass->name);
        if (!klass->element_type && heap_reachability(heap, i) != REACH_NONE &&
            map_add(&definitions, key + klass->loader, 1) == 1)
            add_to_sum(&sums, &places, key, klass->name,
                       &(Loader){klass->loader, .instances = klass->totals.instances});
    }
    size_t count = 0;
    for (size_t i = 0; i < sums.count; i++)
        if (sums.items[i].count > 1) sums.items[count++] = sums.items[i];
    sums.count = count;
    ARRAY_SORT(&sums, compare_copies);
    doc_field(parent, "duplicate_count", NULL, doc_count(count));
    DocNode *table = DOC_TABLE(parent, "duplicates", count ? "Classes that several loaders define" : NULL,
                               {"copies", "Copies"}, {"instances", "Instances"}, {"class", "Class"});
    for (const Loader *sum = sums.items; sum < sums.items + MIN(count, view->options.top); sum++)
        DOC_ROW(table, doc_count(sum->count), doc_count(sum->instances), doc_name(sum->name));
    view_rest(parent, view->options.top, count, "classes");
    map_destroy(&places);
    map_destroy(&definitions);
    free(sums.items);
}

static bool can_be_pinned(const Loader *loader) {
    for (size_t i = 0; i < COUNT_OF(UNPINNED_PACKAGES); i++)
        if (text_starts_with(loader->name, UNPINNED_PACKAGES[i])) return false;
    return true;
}

static void add_pins(View *view, DocNode *parent) {
    Heap *heap = view->heap;
    Owners *owners = owners_create(heap);
    Loaders sums = {0};
    Map places = {0};
    for (const Loader *loader = view->loaders.items + 1; loader < view->loaders.items + view->loaders.count;
         loader++) {
        if (!can_be_pinned(loader)) continue;
        OwnerId owner = owners_find(owners, loader->object, 0);
        add_to_sum(&sums, &places, map_text_key(loader->name) + owner, owners_name(owners, owner), loader);
    }
    ARRAY_SORT(&sums, compare_loaders);
    DocNode *list = doc_list(parent, "pins", "What keeps them alive");
    for (const Loader *sum = sums.items; sum < sums.items + MIN(sums.count, view->options.top); sum++) {
        const char *class_name = heap_class(heap, sum->object)->name;
        Reachability level = heap_reachability(heap, sum->object);
        DocNode *item =
            doc_item(list, TONE_PLAIN, "%s holds %s %s with %s %s, %s", name_simple_member(sum->name),
                     text_count(sum->count).text, name_simple(class_name), text_count(sum->classes).text,
                     sum->classes == 1 ? "class" : "classes", text_bytes(sum->retained).text);
        doc_field(item, "owner", NULL, doc_name(sum->name));
        doc_field(item, "class", NULL, doc_name(class_name));
        doc_field(item, "count", NULL, doc_count(sum->count));
        doc_field(item, "classes", NULL, doc_count(sum->classes));
        doc_field(item, "retained", NULL, doc_bytes(sum->retained));
        doc_field(item, "reachability", level == REACH_STRONG ? NULL : "Reachability",
                  doc_text(REACHABILITY_NAMES[level]));
        view_chain(item, "chain", "", heap,
                   chain_find(heap, sum->object, COLUMN_HOLDER, view->options.show_values, &view->arena));
    }
    view_rest(parent, view->options.top, sums.count, "owners");
    map_destroy(&places);
    free(sums.items);
    owners_destroy(owners);
}

void view_loaders(DocNode *parent, Heap *heap, ViewOptions options) {
    View view = {.heap = heap, .options = options};
    find_loaders(&view);
    doc_field(parent, "count", "Loaders", doc_count(view.loaders.count));
    add_tree(&view, parent);
    add_duplicates(&view, parent);
    add_pins(&view, parent);
    map_destroy(&view.places);
    free(view.loaders.items);
    arena_destroy(&view.arena);
}
