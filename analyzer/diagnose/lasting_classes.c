#include "analyzer/diagnose/lasting_classes.h"

enum { MANY_GENERATED = 200, FEW_UNLOADABLE = 100 };

static bool is_lasting(const Heap *heap, ClassIndex index) {
    const Class *klass = &heap->classes.items[index];
    return klass->loader != NO_OBJECT && !klass->element_type &&
           heap_above(heap, COLUMN_HOLDER, index) == NO_OBJECT &&
           heap_reachability(heap, index) == REACH_STRONG;
}

static ObjectIndex find_fullest_loader(const Heap *heap, uint64_t *classes) {
    Map counts = {0};
    ObjectIndex fullest = NO_OBJECT;
    *classes = 0;
    for (ClassIndex i = 0; i < heap->classes.count; i++) {
        uint64_t count = is_lasting(heap, i) ? map_add(&counts, heap->classes.items[i].loader, 1) : 0;
        if (count > *classes) fullest = heap->classes.items[i].loader;
        *classes = MAX(*classes, count);
    }
    map_destroy(&counts);
    return fullest;
}

void lasting_classes_add(const Heap *heap, const Situation *situation, Findings *findings) {
    Observation spent = findings->seen.of[SEEN_SPENT_CLASSES];
    ClassIndex example =
        spent.value >= MANY_GENERATED ? classes_find(&heap->classes, spent.subject) : NO_CLASS;
    bool are_generated = example != NO_CLASS && is_lasting(heap, example);
    bool has_no_rival = situation->area == AREA_METASPACE &&
                        findings_seen(findings, SEEN_UNLOADABLE_CLASSES) < FEW_UNLOADABLE;
    if (!are_generated && !has_no_rival) return;
    uint64_t classes = (uint64_t)spent.value;
    ObjectIndex loader =
        are_generated ? heap->classes.items[example].loader : find_fullest_loader(heap, &classes);
    if (loader == NO_OBJECT || (double)classes < findings_seen(findings, SEEN_UNLOADABLE_CLASSES)) return;
    const char *name = heap_class(heap, loader)->name;
    Suspect suspect = {.area = AREA_METASPACE,
                       .lifetime = LIFETIME_STATIC,
                       .owner = name,
                       .class_name = are_generated ? spent.subject : name,
                       .seen = observations_none(),
                       .object = loader};
    observe(&suspect.seen, SEEN_AMOUNT, (double)classes, name);
    observe(&suspect.seen, SEEN_LASTING_LOADER, 1, NULL);
    ARRAY_PUSH(&findings->suspects, suspect);
}
