---
name: guava
requires: com.google.common

fields:
  # A cache keeps its value one step further on.
  value_reference: com.google.common.cache.LocalCache$*.valueReference com.google.common.collect.MapMakerInternalMap$*.valueReference
  referenced_value: com.google.common.cache.LocalCache$StrongValueReference.referent java.lang.ref.Reference.referent
  node_key: com.google.common.cache.LocalCache$*.key com.google.common.collect.MapMakerInternalMap$*.key
  node_hash: com.google.common.cache.LocalCache$*.hash com.google.common.collect.MapMakerInternalMap$*.hash

collections:
  - {class: com.google.common.cache.LocalCache$LocalManualCache, kind: map, parts: localCache}
  - class: com.google.common.cache.LocalCache com.google.common.collect.MapMakerInternalMap
    kind: map
    parts: segments
  - class: com.google.common.cache.LocalCache$Segment com.google.common.collect.MapMakerInternalMap$Segment
    kind: node
    parts: table
    back_parts: accessQueue writeQueue recencyQueue
  - class: com.google.common.cache.LocalCache$AccessQueue* com.google.common.cache.LocalCache$WriteQueue*
    kind: node
    back_parts: head nextAccess previousAccess nextWrite previousWrite
  - class: com.google.common.cache.LocalCache$Strong* com.google.common.cache.LocalCache$Weak*
      com.google.common.cache.LocalCache$Soft* com.google.common.cache.LocalCache$Weighted*
      com.google.common.collect.MapMakerInternalMap$Abstract*
      com.google.common.collect.MapMakerInternalMap$StrongKey* com.google.common.collect.MapMakerInternalMap$WeakKey*
      com.google.common.collect.MapMakerInternalMap$LinkedStrongKey* com.google.common.collect.MapMakerInternalMap$LinkedWeakKey*
      com.google.common.collect.MapMakerInternalMap$WeakValueReferenceImpl
    kind: node
    parts: valueReference next
    back_parts: nextAccess previousAccess nextWrite previousWrite
    keys: key
    values: referent value
  - {class: com.google.common.collect.RegularImmutableList, kind: list, parts: array, size: size}
  - {class: com.google.common.collect.SingletonImmutableList, kind: list, elements: element}
  - {class: com.google.common.collect.RegularImmutableAsList, kind: list, parts: delegateList, back_parts: delegate}
  - class: com.google.common.collect.ImmutableList$SubList
    kind: list
    backing: this$0
    view: slice
    start: offset
    size: length
  - class: com.google.common.collect.ImmutableList$ReverseImmutableList
    kind: list
    backing: forwardList
    reversed: true
  - {class: com.google.common.collect.RegularImmutableSet, kind: set, parts: elements, back_parts: table, size: size}
  - {class: com.google.common.collect.JdkBackedImmutableSet, kind: set, parts: delegateList, back_parts: delegate}
  - {class: com.google.common.collect.SingletonImmutableSet, kind: set, elements: element}
  - class: com.google.common.collect.RegularImmutableSortedSet com.google.common.collect.ImmutableEnumSet
    kind: set
    parts: elements delegate
  - class: com.google.common.collect.RegularImmutableMap com.google.common.collect.RegularImmutableBiMap
    kind: map
    parts: entries
    back_parts: table keyTable valueTable
  - {class: com.google.common.collect.ImmutableEntry, kind: node, keys: key, values: value}
  - class: com.google.common.collect.ImmutableMapEntry$NonTerminal*
    kind: node
    back_parts: nextInKeyBucket nextInValueBucket
  - {class: com.google.common.collect.SingletonImmutableBiMap, kind: map, keys: singleKey, values: singleValue}
  - class: com.google.common.collect.JdkBackedImmutableMap com.google.common.collect.JdkBackedImmutableBiMap
    kind: map
    parts: delegateMap forwardDelegate
    back_parts: entries backwardDelegate
  - class: com.google.common.collect.ImmutableEnumMap com.google.common.collect.AbstractBiMap
    kind: map
    parts: delegate
  - class: com.google.common.collect.ImmutableSortedMap
    kind: map
    backing: valueList
    view: zipped
    key_array: keySet
  - class: com.google.common.collect.ImmutableMapKeySet com.google.common.collect.RegularImmutableMap$KeySet
    kind: set
    backing: map
    view: keys
  - class: com.google.common.collect.ImmutableMapValues com.google.common.collect.RegularImmutableMap$Values
    kind: list
    backing: map
    view: values
  - {class: com.google.common.collect.ImmutableMapEntrySet$RegularEntrySet, kind: map, backing: map, view: entries}
  - class: com.google.common.collect.HashBiMap
    kind: map
    parts: firstInKeyInsertionOrder
    back_parts: lastInKeyInsertionOrder hashTableKToV hashTableVToK
    size: size
  - class: com.google.common.collect.HashBiMap$BiEntry
    kind: node
    parts: nextInKeyInsertionOrder
    back_parts: prevInKeyInsertionOrder nextInKToVBucket nextInVToKBucket
  - class: com.google.common.collect.CompactHashMap
    kind: map
    parts: values
    back_parts: keys
    key_array: keys
    size: size
  - {class: com.google.common.collect.CompactHashSet, kind: set, parts: elements, size: size}
  - {class: com.google.common.collect.EvictingQueue, kind: queue, parts: delegate}
  - class: com.google.common.collect.AbstractMapBasedMultimap com.google.common.collect.ImmutableMultimap
    kind: map
    parts: map
    backing: map
    view: groups
    size: totalSize size
  - class: com.google.common.collect.LinkedHashMultimap$ValueSet
    kind: map
    parts: firstEntry
    back_parts: lastEntry hashTable
    size: size
  - class: com.google.common.collect.LinkedHashMultimap$ValueEntry
    kind: node
    parts: successorInValueSet
    back_parts: predecessorInValueSet nextInValueBucket predecessorInMultimap successorInMultimap
  - {class: com.google.common.collect.LinkedListMultimap, kind: map, parts: head, back_parts: tail, size: size}
  - class: com.google.common.collect.LinkedListMultimap$Node
    kind: node
    parts: next
    back_parts: previous nextSibling previousSibling
    keys: key
    values: value
  - {class: com.google.common.collect.Synchronized$SynchronizedObject, kind: none, parts: delegate}
  - class: com.google.common.collect.Synchronized$SynchronizedMultimap
      com.google.common.collect.Synchronized$SynchronizedMap
    kind: map
  - {class: com.google.common.collect.Synchronized$SynchronizedQueue, kind: queue}
  - class: com.google.common.collect.AbstractMapBasedMultiset com.google.common.collect.StandardTable
    kind: none
    parts: backingMap

bounds:
  # Without a weigher of the user's, each entry weighs 1.
  - class: com.google.common.cache.LocalCache
    when: weigher == INSTANCE
    limit: maxWeight
    setting: maximumSize
    fix: Lower the `maximumSize` of {owner} to what fits, or bound it in bytes with `maximumWeight` and a `weigher`.
  - class: com.google.common.collect.EvictingQueue
    limit: maxSize
    setting: maxSize
    fix: Create {owner} with a smaller `maxSize`, or make its items smaller.

causes:
  - through: com.google.common.cache.LocalCache com.google.common.cache.LocalCache$LocalManualCache
    when: com.google.common.cache.LocalCache.maxWeight < 0
    if_leak: &bound_it >
      The cache {owner} has no bound on its size. Build it with `maximumSize` (or `maximumWeight`), and with an
      `expireAfterWrite` or `expireAfterAccess` that is no longer than its entries are of use.
    if_overflow: *bound_it
  - through: com.google.common.cache.LocalCache com.google.common.cache.LocalCache$LocalManualCache
    least: 1000
    when:
      - com.google.common.cache.LocalCache.maxWeight < 0
      - com.google.common.cache.LocalCache.expireAfterAccessNanos == 0
      - com.google.common.cache.LocalCache.expireAfterWriteNanos == 0
      - com.google.common.cache.LocalCache.keyStrength == STRONG
      - com.google.common.cache.LocalCache.valueStrength == STRONG
    means: unbounded
    says: It is a Guava cache with neither a maximum size nor an expiry, so it never evicts.
  - through: com.google.common.cache.LocalCache com.google.common.cache.LocalCache$LocalManualCache
    when:
      - com.google.common.cache.LocalCache.maxWeight < 0
      - com.google.common.cache.LocalCache.expireAfterWriteNanos > 0
    means: needed
    says: It is a Guava cache with an `expireAfterWrite`, so it holds what was put within that time and no more.
  - through: com.google.common.cache.LocalCache com.google.common.cache.LocalCache$LocalManualCache
    when:
      - com.google.common.cache.LocalCache.maxWeight < 0
      - com.google.common.cache.LocalCache.expireAfterAccessNanos > 0
    means: needed
    says: It is a Guava cache with an `expireAfterAccess`, so it holds what was used within that time and no more.
  - through: com.google.common.cache.LocalCache com.google.common.cache.LocalCache$LocalManualCache
    when:
      - com.google.common.cache.LocalCache.maxWeight > 0
      - com.google.common.cache.LocalCache.maxWeight < 1000000000000
      - com.google.common.cache.LocalCache.weigher != INSTANCE
    means: needed
    says: It is a Guava cache with a `maximumWeight`, at which it evicts.
    if_overflow: Lower the `maximumWeight` of {owner}, and check that its `weigher` counts all that an entry holds.
  - at: com.google.common.eventbus.SubscriberRegistry.subscribers com.google.common.eventbus.EventBus.subscribersByType
    least: 1000
    means: unbounded
    says: An EventBus keeps each subscriber until it is unregistered.
    if_leak: Call `unregister` on the EventBus for each object that you `register`, when that object's work is over.
  - held_by: com.google.common.collect.Interners$InternerImpl.map
    if_leak: &intern_less >
      A strong interner keeps every value that it has seen. Use `Interners.newWeakInterner()`, or intern only values
      from a small set.
    if_overflow: *intern_less
