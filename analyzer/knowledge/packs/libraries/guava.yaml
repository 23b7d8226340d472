---
name: guava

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
