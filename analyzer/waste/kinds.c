#include "analyzer/waste/kinds.h"

#include <stddef.h>

const WasteKindInfo WASTE_KINDS[WASTE_KIND_COUNT] = {
    [WASTE_DUPLICATE_STRINGS] = {"duplicate_strings", "Duplicate strings", "duplicate",
                                 "Share one copy through a map, an enum or `intern()`. With no change to the "
                                 "code, `-XX:+UseStringDeduplication` shares their arrays."},
    [WASTE_DUPLICATE_ARRAYS] = {"duplicate_arrays", "Duplicate arrays", "duplicate",
                                "Share one copy, if nothing writes to them."},
    [WASTE_EMPTY_COLLECTIONS] =
        {"empty_collections", "Empty collections", "empty",
         "Start with `List.of()` or `Map.of()`, and create the real one for the first element."},
    [WASTE_SINGLE_COLLECTIONS] =
        {"one_element_collections", "One-element collections", "one-element",
         "Keep them as `List.of(x)`, `Set.of(x)` or `Map.of(k, v)` until they grow."},
    [WASTE_UNDERFILLED_COLLECTIONS] = {"underfilled_collections", "Underfilled collections", "underfilled",
                                       "Create them with the capacity that they need, or call `trimToSize()` "
                                       "or `copyOf()` once they are complete."},
    [WASTE_ZERO_FILLED_ARRAYS] = {"zero_filled_arrays", "Zero-filled arrays", "zero-filled",
                                  "Allocate them on first use."},
    [WASTE_ZERO_TAILED_ARRAYS] = {"zero_tailed_arrays", "Zero-tailed arrays", "zero-tailed",
                                  "Start smaller and grow, or trim them with `Arrays.copyOf`."},
    [WASTE_BOXED_NUMBERS] = {"boxed_numbers", "Boxed numbers", "boxed",
                             "Use primitive fields, arrays or collections of primitives."},
    [WASTE_NULL_FIELDS] = {"always_null_fields", "Always-null fields", "always null:",
                           "Remove the fields, or move them to a subclass for the objects that use them."},
    [WASTE_FINALIZER_BACKLOG] = {"finalizer_backlog", "Finalizer backlog", "awaiting finalizers",
                                 "Replace `finalize()` with `close()` or a `Cleaner`. `heapsift threads` "
                                 "shows what holds up the Finalizer thread."},
    [WASTE_COLLIDING_MAPS] =
        {"colliding_maps", "Colliding hash maps", "colliding",
         "Mend the keys' `hashCode()`: look-ups are slow, and these bytes are buckets that stay empty."},
    [WASTE_DIRECT_BUFFERS] =
        {"direct_buffers", "Direct buffers", "direct buffers",
         "This is native memory, freed only when the buffer is collected. Pool the buffers."},
    [WASTE_SOFT_REFERENCES] =
        {"soft_references", "Softly held", "softly held",
         "Freed only when the heap runs short. A cache with a bound is easier on the collector."},
    [WASTE_WEAK_REFERENCES] = {"weak_references", "Weakly held", "weakly held",
                               "Nothing: the next collection frees them."},
};
