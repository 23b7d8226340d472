// The one rule for an owner: the field or method on a chain that a developer should open.
//
// It is the last field or frame of the application, or else of a library, or else of the JDK. There are two
// exceptions. A local in main() does not own all that a framework keeps below it. And what only a soft or
// weak reference holds belongs to the owner of that reference.
#pragma once

#include "analyzer/ownership/links.h"

// How strong a link's claim is. Going down a chain, a link takes over from one whose claim is no stronger.
typedef enum {
    CLAIM_NONE = 1, // 0 is left free, to mean "not known yet"
    CLAIM_PLATFORM,
    CLAIM_LIBRARY,
    // A local in main() starts with the strongest of these, and each library field below it takes one off.
    CLAIM_MAIN_WEAKEST,
    CLAIM_MAIN = CLAIM_MAIN_WEAKEST + 1,
    CLAIM_APPLICATION,
    CLAIM_REFERENCE, // of a link that keeps the owner above it for good
} Claim;

enum { CLAIM_BITS = 3 };
_Static_assert(CLAIM_REFERENCE < 1 << CLAIM_BITS, "a claim fits into its bits");

// Whether it is a field of a collection that a library has made for itself and no pack describes. Such a
// field says no more than the JDK's do.
bool owner_is_inside_collection(const Heap *heap, Link link);
Claim owner_claim(const Heap *heap, Link link);

// Whether the class is one of the JDK's collections, a part of one, or String. Their fields own nothing.
bool owner_excludes_class(const Heap *heap, ClassIndex klass);

// One step down a chain. Updates the claim that stands, and returns whether the next link is now the owner.
static inline bool owner_step(Claim *standing, Claim next) {
    bool takes_over = next >= *standing && next != CLAIM_NONE && next != CLAIM_REFERENCE;
    if (next >= *standing)
        *standing = next;
    else if (next == CLAIM_LIBRARY && *standing <= CLAIM_MAIN)
        takes_over = --*standing == CLAIM_LIBRARY;
    return takes_over;
}

// The owner's position among the links from a root down, or -1 if none has a name.
int owner_of_links(const Heap *heap, const Link *links, size_t count);
// The method that a thread is in for its owner. `thread` is a position among the stacks' threads. A thread
// with no frame gives its class.
const char *owner_of_thread(const Heap *heap, uint32_t thread, Arena *arena);
