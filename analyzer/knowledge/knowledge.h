// What heapsift knows about Java classes, read from YAML packs: those that are compiled in, and the user's.
// Nothing here depends on a dump; binding.h resolves it against one. Once a heap is open it never changes, so
// threads may share it.
#pragma once

#include "analyzer/knowledge/rows.h"
#include "analyzer/store/classes.h"
#include "base/arena.h"
#include "base/error.h"
#include "base/map.h"
#include "base/memory.h"

typedef ARRAY(const char *) Names;

// A class that a set names, or a field of it. A class's name may end in `*`.
typedef struct {
    const char *class_name;
    const char *field; // NULL in a set of classes
    uint32_t set;      // a ClassSet or a FieldSet
    uint32_t next;     // the next mention of that class's name, or 0
} Mention;

// In both names `*` matches anything.
typedef struct {
    const char *class_name, *method;
} MethodPattern;

typedef ARRAY(MethodPattern) MethodPatterns;

typedef struct {
    const char *text;
    size_t size;
    const char *packages; // that it requires, up to the end of the line; or NULL
} PackText;

typedef struct Knowledge {
    ARRAY(PackText) waiting;           // the packs on libraries that no dump has needed yet
    Names packs;                       // their names, in the order of loading
    Names app_packages;                // those that the user named
    bool is_customised;                // the user gave packs or packages
    uint64_t digest;                   // of all that was loaded
    Map origins;                       // by the key of a package's name
    ARRAY(Mention) mentions;           // from 1
    Map first_mentions, last_mentions; // by the key of a class's name
    ARRAY(const char *) prefixes;      // the names among those that end in `*`
    uint32_t class_set_count, field_set_count;
    Map structure;                 // the rows' FieldSets whose numbers are read
    ARRAY(MethodPatterns) methods; // by MethodSet
    ARRAY(Names) words;            // by WordSet

    // Where two rows apply, the later one counts, so that the user's packs have the last word.
    ARRAY(CollectionLayout) collections;
    ARRAY(ErrorMessage) errors;
    ARRAY(EndedState) ended;
    ARRAY(KnownBound) bounds;
    ARRAY(KnownCause) causes;
    ARRAY(NativeUse) native;
    ARRAY(BufferLayout) buffers;
    ARRAY(KnownWork) work;
    Arena arena;
} Knowledge;

// Accepts NULL.
void knowledge_destroy(Knowledge *knowledge);

// Whether the set's numbers are structure and not data: a term that terms.h calls so, a collection's size or
// start, the end of a row's path, or what a condition compares with a number or a flag.
static inline bool knowledge_is_structure(const Knowledge *knowledge, FieldSet set) {
    return (set != NO_FIELDS && (unsigned)set <= STRUCTURE_TERM_COUNT) || map_has(&knowledge->structure, set);
}

// Takes a field's name with its declaring class, as links have it.
bool knowledge_has_field(const Knowledge *knowledge, FieldSet set, const char *name);
bool knowledge_has_method(const Knowledge *knowledge, MethodSet set, const char *class_name,
                          const char *method);
bool knowledge_has_word(const Knowledge *knowledge, WordSet set, const char *word);
// Whether one of the name's words, as camelCase or UPPER_CASE splits it, is in the set.
bool knowledge_finds_word(const Knowledge *knowledge, WordSet set, const char *name);

// The row whose message the text begins with, or NULL. `*length` gets how much of the text that covers.
const ErrorMessage *knowledge_error(const Knowledge *knowledge, const char *text, size_t *length);

// Whether it names a proxy, a mock or another class that was made at run time, or a member of one.
bool knowledge_has_generated_mark(const Knowledge *knowledge, const char *name);
// Without the counters and addresses in the names of lambdas, proxies and other generated classes. It returns
// the name itself if there are none.
const char *knowledge_stable_name(const Knowledge *knowledge, const char *class_name, Arena *arena);

// ---- Packages. A table maps the key of a package's name, without a final dot, to an Origin.

void packages_add(Map *table, const char *package, Origin origin);
// The length of the longest package of the table that the name of a class or member lies in, or 0.
size_t packages_find(const Map *table, const char *name, Origin *origin);
