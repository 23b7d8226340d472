#include "analyzer/heap/collection_layouts.h"

#include "base/memory.h"

#define UTIL "java.util."
#define CONCURRENT "java.util.concurrent."
#define GUAVA "com.google.common."

// clang-format off
const CollectionLayout COLLECTION_LAYOUTS[] = {
    {UTIL "ArrayList", COLLECTION_LIST, .parts = "elementData array", .size = "size", .fill = 100},
    {UTIL "Vector", COLLECTION_LIST, .parts = "elementData", .size = "elementCount", .fill = 100},
    {UTIL "Arrays$ArrayList", COLLECTION_LIST, .parts = "a"},
    {UTIL "LinkedList", COLLECTION_LIST, .parts = "first header voidLink", .back_parts = "last", .size = "size",
     .fill = 100},
    {UTIL "LinkedList$Node " UTIL "LinkedList$Entry " UTIL "LinkedList$Link", COLLECTION_NODE,
     .parts = "next", .back_parts = "prev previous", .elements = "item element data"},
    {UTIL "ArrayDeque", COLLECTION_QUEUE, .parts = "elements", .start = "head", .fill = 100},
    {UTIL "PriorityQueue " CONCURRENT "PriorityBlockingQueue " CONCURRENT "ScheduledThreadPoolExecutor$DelayedWorkQueue",
     COLLECTION_QUEUE, .parts = "queue", .size = "size", .fill = 100},

    {UTIL "HashMap " UTIL "WeakHashMap", COLLECTION_MAP, .parts = "table entryForNullKey", .size = "size", .fill = 75},
    {UTIL "Hashtable", COLLECTION_MAP, .parts = "table", .size = "count", .fill = 75},
    {UTIL "HashMap$Node " UTIL "HashMap$Entry " UTIL "HashMap$HashMapEntry " UTIL "Hashtable$Entry "
     UTIL "Hashtable$HashtableEntry " UTIL "WeakHashMap$Entry", COLLECTION_NODE,
     .parts = "next", .keys = "key", .values = "value"},
    {UTIL "HashMap$TreeNode " CONCURRENT "ConcurrentHashMap$TreeNode", COLLECTION_NODE,
     .back_parts = "parent left right prev"},
    {UTIL "LinkedHashMap", COLLECTION_MAP, .parts = "head header", .back_parts = "tail"},
    {UTIL "LinkedHashMap$Entry " UTIL "LinkedHashMap$LinkedHashMapEntry " UTIL "LinkedHashMap$LinkedEntry",
     COLLECTION_NODE, .parts = "after nxt", .back_parts = "before prv"},
    {UTIL "Properties", COLLECTION_MAP, .parts = "map", .size = ""},
    {UTIL "IdentityHashMap " UTIL "ImmutableCollections$MapN", COLLECTION_MAP,
     .parts = "table", .size = "size", .has_pairs = true},
    {UTIL "EnumMap", COLLECTION_MAP, .parts = "vals", .size = "size", .key_array = "keyUniverse"},
    {UTIL "TreeMap", COLLECTION_MAP, .parts = "root", .size = "size", .fill = 100},
    {UTIL "TreeMap$Entry " UTIL "TreeMap$TreeMapEntry", COLLECTION_NODE,
     .parts = "left right", .back_parts = "parent", .keys = "key", .values = "value", .is_between = true},
    {UTIL "HashSet " UTIL "TreeSet " UTIL "Collections$SetFromMap " CONCURRENT "ConcurrentSkipListSet "
     CONCURRENT "CopyOnWriteArraySet", COLLECTION_SET, .parts = "map backingMap m al"},

    {UTIL "ImmutableCollections$ListN", COLLECTION_LIST, .parts = "elements"},
    {UTIL "ImmutableCollections$SetN", COLLECTION_SET, .parts = "elements"},
    {UTIL "ImmutableCollections$List12 " UTIL "Collections$SingletonList", COLLECTION_LIST, .elements = "e0 e1 element"},
    {UTIL "ImmutableCollections$Set12 " UTIL "Collections$SingletonSet", COLLECTION_SET, .elements = "e0 e1 element"},
    {UTIL "ImmutableCollections$Map1 " UTIL "Collections$SingletonMap", COLLECTION_MAP, .keys = "k0 k", .values = "v0 v"},
    {UTIL "Collections$UnmodifiableCollection " UTIL "Collections$SynchronizedCollection "
     UTIL "Collections$CheckedCollection", COLLECTION_LIST, .parts = "c"},
    {UTIL "Collections$UnmodifiableList " UTIL "Collections$SynchronizedList " UTIL "Collections$CheckedList",
     COLLECTION_LIST, .back_parts = "list"},
    {UTIL "Collections$UnmodifiableSet " UTIL "Collections$SynchronizedSet " UTIL "Collections$CheckedSet",
     .kind = COLLECTION_SET},
    {UTIL "Collections$UnmodifiableMap " UTIL "Collections$SynchronizedMap " UTIL "Collections$CheckedMap",
     COLLECTION_MAP, .parts = "m"},
    {UTIL "Collections$UnmodifiableSortedSet " UTIL "Collections$SynchronizedSortedSet " UTIL "Collections$CheckedSortedSet "
     UTIL "Collections$UnmodifiableNavigableSet " UTIL "Collections$SynchronizedNavigableSet "
     UTIL "Collections$CheckedNavigableSet", COLLECTION_SET, .back_parts = "ss ns"},
    {UTIL "Collections$UnmodifiableSortedMap " UTIL "Collections$SynchronizedSortedMap " UTIL "Collections$CheckedSortedMap "
     UTIL "Collections$UnmodifiableNavigableMap " UTIL "Collections$SynchronizedNavigableMap "
     UTIL "Collections$CheckedNavigableMap", COLLECTION_MAP, .back_parts = "sm nm"},
    {UTIL "Collections$CheckedQueue", COLLECTION_QUEUE, .back_parts = "queue"},
    {UTIL "Collections$AsLIFOQueue", COLLECTION_QUEUE, .parts = "q"},
    {UTIL "Collections$EmptyList", .kind = COLLECTION_LIST},
    {UTIL "Collections$EmptySet", .kind = COLLECTION_SET},
    {UTIL "Collections$EmptyMap", .kind = COLLECTION_MAP},

    {CONCURRENT "ConcurrentHashMap", COLLECTION_MAP, .parts = "table segments nextTable", .size = "baseCount", .fill = 75},
    {CONCURRENT "ConcurrentHashMap$Node " CONCURRENT "ConcurrentHashMap$HashEntry", COLLECTION_NODE,
     .parts = "next", .keys = "key", .values = "val value"},
    {CONCURRENT "ConcurrentHashMap$TreeBin " CONCURRENT "ConcurrentHashMap$Segment "
     CONCURRENT "ConcurrentHashMap$ForwardingNode", COLLECTION_NODE, .parts = "first table", .back_parts = "root nextTable"},
    {CONCURRENT "ConcurrentHashMap$CollectionView", COLLECTION_NONE, .parts = "map"},
    {CONCURRENT "ConcurrentHashMap$KeySetView", .kind = COLLECTION_SET},
    {CONCURRENT "ConcurrentSkipListMap", COLLECTION_MAP, .parts = "head"},
    {CONCURRENT "ConcurrentSkipListMap$Index", COLLECTION_NODE, .parts = "node", .back_parts = "down right"},
    {CONCURRENT "ConcurrentSkipListMap$Node", COLLECTION_NODE, .parts = "next", .keys = "key", .values = "val value",
     .needs_key = true},
    {CONCURRENT "CopyOnWriteArrayList " CONCURRENT "atomic.AtomicReferenceArray", COLLECTION_LIST, .parts = "array elements"},
    {CONCURRENT "ArrayBlockingQueue", COLLECTION_QUEUE, .parts = "items", .size = "count", .start = "takeIndex"},
    {CONCURRENT "DelayQueue", COLLECTION_QUEUE, .parts = "q"},
    {CONCURRENT "LinkedBlockingQueue " CONCURRENT "LinkedBlockingDeque " CONCURRENT "ConcurrentLinkedQueue "
     CONCURRENT "ConcurrentLinkedDeque " CONCURRENT "LinkedTransferQueue", COLLECTION_QUEUE,
     .parts = "head first", .back_parts = "last tail", .size = "count"},
    {CONCURRENT "LinkedBlockingQueue$Node " CONCURRENT "LinkedBlockingDeque$Node " CONCURRENT "ConcurrentLinkedQueue$Node "
     CONCURRENT "LinkedTransferQueue$Node " CONCURRENT "LinkedTransferQueue$DualNode",
     COLLECTION_NODE, .parts = "next", .back_parts = "prev", .elements = "item"},
    // This deque's head may lag behind its first node.
    {CONCURRENT "ConcurrentLinkedDeque$Node", COLLECTION_NODE, .parts = "prev next", .elements = "item", .is_between = true},
    {UTIL "TaskQueue", COLLECTION_QUEUE, .parts = "queue", .size = "size"},

    {"java.lang.Thread", COLLECTION_NONE, .parts = "threadLocals inheritableThreadLocals"},
    {"java.lang.ThreadLocal$ThreadLocalMap", COLLECTION_MAP, .parts = "table", .size = "size"},
    {"java.lang.ThreadLocal$ThreadLocalMap$Entry", COLLECTION_NODE, .values = "value"},

    {"android.util.ArrayMap", COLLECTION_MAP, .parts = "mArray", .size = "mSize", .has_pairs = true},
    {"android.util.ArraySet", COLLECTION_SET, .parts = "mArray", .size = "mSize"},

    {GUAVA "cache.LocalCache$LocalManualCache", COLLECTION_MAP, .parts = "localCache"},
    {GUAVA "cache.LocalCache " GUAVA "collect.MapMakerInternalMap", COLLECTION_MAP, .parts = "segments"},
    {GUAVA "cache.LocalCache$Segment " GUAVA "collect.MapMakerInternalMap$Segment", COLLECTION_NODE,
     .parts = "table", .back_parts = "accessQueue writeQueue recencyQueue"},
    {GUAVA "cache.LocalCache$AccessQueue* " GUAVA "cache.LocalCache$WriteQueue*", COLLECTION_NODE,
     .back_parts = "head nextAccess previousAccess nextWrite previousWrite"},
    {GUAVA "cache.LocalCache$Strong* " GUAVA "cache.LocalCache$Weak* " GUAVA "cache.LocalCache$Soft* "
     GUAVA "cache.LocalCache$Weighted* " GUAVA "collect.MapMakerInternalMap$Abstract* "
     GUAVA "collect.MapMakerInternalMap$StrongKeyStrongValueEntry*", COLLECTION_NODE, .parts = "valueReference next",
     .back_parts = "nextAccess previousAccess nextWrite previousWrite", .keys = "key", .values = "referent value"},
    {"com.github.benmanes.caffeine.cache.BoundedLocalCache " "com.github.benmanes.caffeine.cache.UnboundedLocalCache",
     COLLECTION_MAP, .parts = "data"},
    {"com.github.benmanes.caffeine.cache.BoundedLocalCache$BoundedLocalManualCache "
     "com.github.benmanes.caffeine.cache.UnboundedLocalCache$UnboundedLocalManualCache", COLLECTION_MAP, .parts = "cache"},
};
// clang-format on

const size_t COLLECTION_LAYOUT_COUNT = COUNT_OF(COLLECTION_LAYOUTS);
