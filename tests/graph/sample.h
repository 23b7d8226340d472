// A made-up heap: the truth that a dump is written from, and that its analysis must give back.
#pragma once

#include "analyzer/store/schema.h"
#include "base/memory.h"
#include "hprof/format.h"

// A node's place in the sample. The classes come first.
typedef uint32_t NodeId;
#define NULL_NODE UINT32_MAX
#define DANGLING_NODE (UINT32_MAX - 1)

typedef enum {
    OBJECT_CLASS,
    CLASS_CLASS,
    UNSAFE_CLASS,
    LOADER_CLASS,
    THREAD_CLASS,
    REFERENCE_CLASS,
    SOFT_CLASS,
    WEAK_CLASS,
    FINAL_CLASS,
    PHANTOM_CLASS,
    ENTRY_CLASS,
    ARRAY_CLASS,
    BYTES_CLASS,
    PAIR_CLASS,
    TRIPLE_CLASS,
    WIDE_CLASS,
    PLUGIN_CLASS,
    PLUGIN_PART_CLASS,
    SCRIPT_CLASS,
    SAMPLE_CLASS_COUNT
} SampleClassId;

typedef struct {
    const char *package, *name;
    SampleClassId super;
    uint16_t references, statics; // its own
    Reachability strength;        // of the referent, which is an instance's last reference
} SampleClass;

extern const SampleClass SAMPLE_CLASSES[SAMPLE_CLASS_COUNT];

typedef struct {
    SampleClassId klass;
    HprofId address;
    uint32_t length; // of an array
    // Its fields, elements or statics, in the sample's references.
    uint32_t first_reference, reference_count;
} Node;

typedef struct {
    NodeId object;
    uint32_t frame_count;
} SampleThread;

typedef struct {
    uint32_t thread;
    int32_t depth; // or HPROF_NO_FRAME
    NodeId object;
} SampleLocal;

typedef enum { ADDRESSES_SORTED, ADDRESSES_SHUFFLED, ADDRESSES_SPARSE, ADDRESS_ORDER_COUNT } AddressOrder;

typedef struct {
    uint64_t random_state;
    unsigned id_bytes;
    ARRAY(Node) nodes;
    ARRAY(NodeId) references, handles;
    ARRAY(SampleThread) threads;
    ARRAY(SampleLocal) locals;
    NodeId loaders[SAMPLE_CLASS_COUNT]; // NULL_NODE for the boot loader
} Sample;

// It has the classes and nothing else. The seed also picks the size of ids.
Sample sample_create(uint64_t seed);
void sample_destroy(Sample *sample);

uint32_t sample_random(Sample *sample, uint32_t limit);
// Its references start out null.
NodeId sample_add(Sample *sample, SampleClassId klass, uint32_t length);
// Adds objects of every class, with random references, loaders, threads, locals and handles.
void sample_add_random(Sample *sample, uint32_t count);

static inline NodeId *sample_references(const Sample *sample, NodeId node) {
    return sample->references.items + sample->nodes.items[node].first_reference;
}

uint64_t sample_size(const Sample *sample, NodeId id);

// Gives the nodes their addresses and writes the dump.
void sample_write(Sample *sample, AddressOrder order, const char *path);
