// The rows of the packs' tables. docs/knowledge.md gives their keys. A text or a set that a row leaves out is
// NULL or 0.
#pragma once

#include "analyzer/knowledge/terms.h"

#include <stdbool.h>
#include <stdint.h>

// Whose code a class is. The later, the nearer to the user.
typedef enum { ORIGIN_PLATFORM, ORIGIN_LIBRARY, ORIGIN_APPLICATION, ORIGIN_COUNT } Origin;

// The kinds of memory that can run out.
typedef enum {
    AREA_HEAP,
    AREA_METASPACE,
    AREA_DIRECT,
    AREA_THREADS,
    AREA_NATIVE,
    AREA_NONE,
    AREA_COUNT
} Area;

extern const char *const AREA_NAMES[AREA_COUNT];
// AREA_NONE if none has that name.
Area area_named(const char *name);

typedef enum {
    COLLECTION_NONE,
    COLLECTION_LIST,
    COLLECTION_SET,
    COLLECTION_QUEUE,
    COLLECTION_MAP,
    COLLECTION_NODE, // a part of one
} CollectionKind;

// What a view shows of its backing collection.
typedef enum {
    VIEW_ALL,
    VIEW_KEYS,
    VIEW_VALUES,
    VIEW_ENTRIES,
    VIEW_SLICE,  // `size` elements from `start` on, or those up to `end`
    VIEW_RANGE,  // the entries of a sorted map between two keys
    VIEW_GROUPS, // each key with each element of its value, as in a multimap
    VIEW_ZIPPED, // the elements as values, with those of `key_array` as their keys
    VIEW_COPIES, // the backing object itself, `size` times
} ViewKind;

// What the positions in a collection's array mean. By default they are an order in lists and ring buffers.
typedef enum { SLOTS_DEFAULT, SLOTS_ORDERED, SLOTS_HASHED } SlotOrder;

// A row speaks of the fields of its class, and subclasses inherit it and may overrule it. It covers all
// releases at once: a field that a class lacks does no harm.
typedef struct {
    ClassSet classes;
    CollectionKind kind;
    FieldSet parts;      // lead on to the elements, in their order
    FieldSet back_parts; // lead only to what `parts` reach too
    FieldSet keys, values, elements;
    FieldSet size;    // counts the elements; without it they are counted
    FieldSet start;   // in a ring buffer or a slice, has the first element's index
    FieldSet end;     // has the index after the last element
    FieldSet bits;    // a long or a long[], with a bit for each element of `key_array` that is present
    FieldSet backing; // of a view: the collection that has its entries
    FieldSet absent;  // statics whose objects stand for null or for an empty slot
    ViewKind view;
    SlotOrder slots;
    FieldSet key_array; // holds the keys, at the positions of their values
    // Only for collections that grow on demand: the percentage of its array's slots that it fills before it
    // does.
    uint32_t fill;
    bool has_pairs;   // its array holds a key, then its value, and so on
    bool is_reversed; // a view that runs backwards
    bool is_nested;   // its arrays hold further arrays, down to those with the elements
    bool is_between;  // a node whose entry comes between its two parts
    bool needs_key;   // a node that is only a marker if it has no key
} CollectionLayout;

typedef enum { TRUTH_UNKNOWN, TRUTH_FALSE, TRUTH_TRUE } Truth;

// A test of an object: a path of fields from it, and what the last must hold.
typedef enum { IS_EQUAL, IS_UNEQUAL, IS_AT_MOST, IS_AT_LEAST, IS_BELOW, IS_ABOVE, NO_COMPARISON } Comparison;

enum { MOST_PATH_STEPS = 4 };

typedef struct {
    FieldSet steps[MOST_PATH_STEPS];
    uint32_t count; // 0 if the row has none
} FieldPath;

typedef struct {
    FieldPath path;
    Comparison comparison;
    bool is_against_null;
    int64_t number;       // false is 0 and true is 1
    const char *constant; // an enum's, or a class's full name, in place of the number
    FieldPath other;      // if there is one, the number is a factor for what this leads to
} Condition;

typedef struct {
    Condition *items; // all must hold
    uint32_t count;
} Conditions;

// A message of the JVM's own OutOfMemoryErrors, or of a library's.
typedef struct {
    const char *message; // how it begins; `#` stands for a number
    Area area;
    bool is_preallocated; // such an error is in every heap, thrown or not
} ErrorMessage;

// What shows that an object's life is over.
typedef struct {
    ClassSet classes;
    Conditions when;
    const char *says;   // "they are cancelled"
    bool is_never_kept; // even one that stays reachable is a leak, however small
    FieldPath on;       // to the object that has ended, if this one only watches it
    const char *fix;
} EndedState;

// What limits a collection that the class is, or has.
typedef struct {
    ClassSet classes;
    FieldSet of; // if given, it applies only with one of these on the chain
    Conditions when;
    FieldPath limit;
    FieldPath used;      // how much of the limit is taken, if that is not the collection's size
    const char *setting; // what its users call it
    const char *fix;
} KnownBound;

// What is unbounded may still have few keys, so that is only a hint of a leak.
typedef enum { MEANS_NOTHING, MEANS_LEAK, MEANS_NEEDED, MEANS_UNBOUNDED } Meaning;

// A way in which memory is known to accumulate. It applies to a suspect that fits all that it gives.
typedef struct {
    FieldSet held_by; // one is on the chain
    ClassSet through; // an object on the chain
    FieldSet at;      // the container is the value of one, with no other object's field between them
    ClassSet members;
    ClassSet members_have; // most members refer to one of these, or are one
    MethodSet frames;
    const char *threads; // how the names begin, if the suspect is a group of threads
    FieldSet used_by;    // refers to the container's holder from off the chain; the tests are of its object
    bool is_in_call;     // only a running call holds it
    uint32_t area;       // an Area plus one, or 0 for any
    uint32_t least;      // members
    Conditions when;
    Meaning means;
    bool is_sure;
    const char *says, *if_leak, *if_overflow;
} KnownCause;

typedef enum { NATIVE_DIRECT, NATIVE_MAPPED, NATIVE_ZLIB, NATIVE_OTHER, NATIVE_KIND_COUNT } NativeKind;

// Memory outside the heap that each instance stands for.
typedef struct {
    ClassSet classes;
    NativeKind kind;
    Conditions when;
    FieldPath size;
    uint32_t bytes; // in place of the size, an estimate
    FieldPath on;   // to the object that it is charged to, if that is not this one
    FieldPath from; // to the object whose memory it is a part of, as a pool's buffers are of a chunk
} NativeUse;

// Where a buffer has its bytes or text.
typedef struct {
    ClassSet classes;
    Conditions when;
    FieldPath data;       // to an array, a string or another buffer
    FieldPath offset;     // where its own part of that begins
    FieldPath start, end; // of the contents, counted from the offset
    uint32_t skip;        // a fixed start
} BufferLayout;

typedef enum { WORK_REQUEST, WORK_SQL, WORK_MESSAGE, WORK_KIND_COUNT } WorkKind;

extern const char *const WORK_NAMES[WORK_KIND_COUNT];

// A local that says what its thread is serving. The paths lead to strings or buffers.
typedef struct {
    ClassSet classes;
    WorkKind kind;
    MethodSet frames; // if given, it counts only as a local of one of these
    FieldPath label;  // a request's method, or a message's destination
    FieldPath text, query;
} KnownWork;
