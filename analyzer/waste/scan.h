// What the parts of the search for waste share. Workers take the objects in the order of the file.
#pragma once

#include "analyzer/ownership/owners.h"
#include "analyzer/waste/findings.h"
#include "base/bits.h"
#include "hprof/items.h"

// With compact headers.
enum { COMPACT_HEADER_BYTES = 8, COMPACT_ARRAY_HEADER_BYTES = 12 };
// A field that a class does not have.
#define NO_FIELD UINT32_MAX

typedef enum {
    AS_NOTHING,
    AS_PRIMITIVE_ARRAY,
    AS_OBJECT_ARRAY,
    AS_STRING,
    AS_BOX,
    AS_COLLECTION,
    AS_FIELDS
} Treatment;

// How the instances of a class are examined.
typedef struct {
    Treatment treatment;
    bool is_platform;
    CollectionShape shape;
    uint32_t record_bytes, heap_bytes; // of its fields, in the dump and in the JVM
    // Places in a record: a collection's size; a string's coder, offset and count.
    uint32_t size_at, coder_at, offset_at, count_at;
    HprofType size_type;
} Plan;

typedef struct {
    WasteKind kind;
    OwnerId owner;
    ClassIndex klass;
    ObjectIndex example;
    uint64_t objects, bytes, example_weight;
} Tally;

typedef struct {
    uint64_t instances;
    ObjectIndex first;
    uint8_t *bits; // the OR of their records, for AS_FIELDS
} Census;

// An object that has yet to join the group of its contents.
typedef struct {
    ObjectIndex object;
    uint64_t hash;
} Applicant;

enum { MOST_APPLICANTS = 32 };

typedef struct Scan Scan;

typedef struct {
    Scan *scan;
    Query *query;
    unsigned number;
    HprofWindow window;
    ARRAY(Tally) tallies;
    Map places;       // of the tallies
    Census *censuses; // by class
    uint64_t strings, blank_strings, compact_header_bytes;
    Applicant applicants[MOST_APPLICANTS];
    unsigned applicant_count;
    Arena arena;
    char apart[64]; // keeps two workers out of one cache line
} Worker;

// Objects with equal contents. The first of them is the one to keep.
typedef struct {
    _Atomic uint64_t hash;
    _Atomic uint32_t inverted_first, count;
} Group;

struct Scan {
    Query *query;
    Plan *plans;
    Owners *owners;
    Worker *workers;
    Group *groups; // a hash table
    uint64_t group_capacity;
    // By object. An array's or a string's place in `groups` plus one; until strings are grouped, a digest of
    // their own fields. For a box, 1 if the JDK caches it.
    uint32_t *marks;
};

// A reachable object.
typedef struct {
    ObjectIndex object, holder;
    ClassIndex klass;
    const Plan *plan;
    uint64_t offset, shallow;
} Subject;

static inline const Plan *scan_plan(const Worker *worker, ObjectIndex object) {
    return &worker->scan->plans[heap_class_index(worker->query->heap, object)];
}

// `klass` may be NO_CLASS. The object with the highest `weight` becomes the finding's example.
void scan_charge(Worker *worker, WasteKind kind, ObjectIndex object, ClassIndex klass, uint64_t bytes,
                 uint64_t weight);
// False if the dump lacks the record.
bool scan_read_head(Worker *worker, const Subject *subject, HprofItem *item);
// An instance's fields, valid until the next read; NULL if the dump lacks them.
const uint8_t *scan_read_fields(Worker *worker, const Subject *subject);

uint64_t arrays_size(const Heap *heap, HprofType type, uint64_t length);
// Adds what a compact header would save, if the subject is an array.
void arrays_weigh_header(Worker *worker, const Subject *subject);
void arrays_examine(Worker *worker, const Subject *subject);

void containers_examine(Worker *worker, const Subject *subject);

// Also marks the cached boxes.
void instances_plan(Scan *scan);
void instances_examine(Worker *worker, const Subject *subject);
// Adds the always-null fields and the instances' share of compact headers.
void instances_conclude(const Scan *scan, Waste *waste);

void duplicates_start(Scan *scan);
// The groups are scattered over much memory, so objects wait while theirs are fetched, until they are
// admitted.
void duplicates_apply(Worker *worker, ObjectIndex object, uint64_t hash);
void duplicates_admit(Worker *worker);
// Each is a pass of its own, after all arrays have joined.
void duplicates_group_string(Worker *worker, const Subject *subject);
void duplicates_charge(Worker *worker, const Subject *subject);
