// The kinds of waste, which docs/waste.md defines.
#pragma once

typedef enum {
    WASTE_DUPLICATE_STRINGS,
    WASTE_DUPLICATE_ARRAYS,
    WASTE_EMPTY_COLLECTIONS,
    WASTE_SINGLE_COLLECTIONS,
    WASTE_UNDERFILLED_COLLECTIONS,
    WASTE_ZERO_FILLED_ARRAYS,
    WASTE_ZERO_TAILED_ARRAYS,
    WASTE_BOXED_NUMBERS,
    WASTE_NULL_FIELDS,
    WASTE_FINALIZER_BACKLOG,
    // The rest are worth knowing, but are no savings of heap.
    WASTE_SAVING_COUNT,
    WASTE_COLLIDING_MAPS = WASTE_SAVING_COUNT,
    WASTE_DIRECT_BUFFERS,
    WASTE_SOFT_REFERENCES,
    WASTE_WEAK_REFERENCES,
    WASTE_KIND_COUNT
} WasteKind;

typedef struct {
    const char *key;       // for scripts
    const char *title;     // for people
    const char *adjective; // goes before a class's name
    const char *fix;
} WasteKindInfo;

extern const WasteKindInfo WASTE_KINDS[WASTE_KIND_COUNT];
