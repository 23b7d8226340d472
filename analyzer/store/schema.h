// What an index holds: the vocabulary that the builder and the readers share. docs/index.md describes it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { INDEX_FORMAT_VERSION = 1, INDEX_PAGE_BYTES = 65536 };

// The ordinary tables.
extern const char INDEX_SCHEMA[];
// Those of them that seal.h guards.
enum { SEALED_TABLE_COUNT = 13 };
extern const char *const SEALED_TABLES[SEALED_TABLE_COUNT];

// Objects are numbered densely: the classes, then objects that the model invents, then the others in the
// order of the file. So a class's number is also the number of its class object.
typedef uint32_t ObjectIndex;
typedef uint32_t ClassIndex;
#define NO_OBJECT UINT32_MAX
#define NO_CLASS UINT32_MAX
#define MOST_OBJECTS 4200000000U

// The weakest link of the strongest chain from a root.
typedef enum {
    REACH_STRONG,
    REACH_SOFT,
    REACH_WEAK,
    REACH_FINAL,
    REACH_PHANTOM,
    REACH_NONE,
    REACH_COUNT
} Reachability;

extern const char *const REACHABILITY_NAMES[REACH_COUNT];

// Which of its source's references an edge is. From SLOT_FIRST on, slots count an array's elements, a class's
// static references, or an instance's reference fields (its own, then each superclass's).
typedef uint32_t Slot;
enum {
    SLOT_LOCAL, // from a thread to what its stack holds
    // 1 to 4 are the referent of a Reference, and equal its Reachability.
    SLOT_CLASS = REACH_PHANTOM + 1, // left out when the class is a root, since it then changes nothing
    SLOT_SUPER,
    SLOT_LOADER,
    SLOT_DEFINED,  // from a loader to a class
    SLOT_INTERNAL, // from a class to its signers, protection domain and constants
    SLOT_FIRST,
};

// A slot in one byte. All elements of an array have SLOT_FIRST, and fields past the range have LABEL_FAR.
typedef uint8_t Label;
enum { LABEL_FAR = 255 };

static inline bool slot_is_referent(Slot slot) {
    return slot >= REACH_SOFT && slot <= REACH_PHANTOM;
}

// Where a column names another object, an object's own number means none.
typedef enum {
    // One value for each object.
    COLUMN_ADDRESS,
    COLUMN_OFFSET, // of its record in the dump; 0 if it has none
    COLUMN_CLASS,
    COLUMN_LENGTH, // of an array
    COLUMN_SHALLOW,
    COLUMN_FIRST_EDGE, // with one more value, the number of edges
    COLUMN_REACHABILITY,
    COLUMN_HOLDER,       // the step before it on its owner's chain; graph/reach.h says which chain that is
    COLUMN_HOLDER_LABEL, // of the edge from the holder
    COLUMN_NEAREST,      // the step before it on a shortest chain, XOR its holder: so mostly 0
    COLUMN_DOMINATOR,
    COLUMN_RETAINED,
    // One value for each edge.
    COLUMN_TARGET,
    COLUMN_SLOT,
    // For the object with the Nth lowest address, classes and invented objects aside: its number, plus the
    // count
    // of objects, minus N. That is constant wherever the file is sorted. Empty if all of it is.
    COLUMN_BY_ADDRESS,
    // One value for each object, but only where the dump has a history. 0 is unknown.
    COLUMN_SITE, // an id in `sites`
    COLUMN_BORN, // this and the next two count collections, plus one
    COLUMN_LAST_USED,
    COLUMN_IDLE,
    COLUMN_COUNT
} ColumnId;

extern const char *const COLUMN_NAMES[COLUMN_COUNT];
