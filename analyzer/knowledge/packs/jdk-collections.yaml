---
# The insides of the JDK's collections, over all its releases and Android's.
name: jdk-collections

classes:
  ordered_map: java.util.LinkedHashMap
  schedule: java.util.concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue java.util.TaskQueue
  blocking_queue: >
    java.util.concurrent.ArrayBlockingQueue java.util.concurrent.LinkedBlockingQueue
    java.util.concurrent.LinkedBlockingDeque java.util.concurrent.LinkedTransferQueue
    java.util.concurrent.PriorityBlockingQueue
  concurrent_queue: java.util.concurrent.ConcurrentLinkedQueue java.util.concurrent.ConcurrentLinkedDeque

fields:
  access_order: java.util.LinkedHashMap.accessOrder
  changes: >
    java.util.AbstractList.modCount java.util.HashMap.modCount java.util.TreeMap.modCount java.util.Hashtable.modCount
    java.util.WeakHashMap.modCount java.util.IdentityHashMap.modCount java.util.PriorityQueue.modCount
  node_key: >
    java.util.HashMap$Node.key java.util.HashMap$Entry.key java.util.HashMap$HashMapEntry.key
    java.util.Hashtable$Entry.key java.util.Hashtable$HashtableEntry.key java.util.TreeMap$Entry.key
    java.util.TreeMap$TreeMapEntry.key java.util.concurrent.ConcurrentHashMap$Node.key
    java.util.concurrent.ConcurrentHashMap$HashEntry.key java.util.concurrent.ConcurrentSkipListMap$Node.key
  node_hash: >
    java.util.HashMap$Node.hash java.util.HashMap$Entry.hash java.util.HashMap$HashMapEntry.hash
    java.util.Hashtable$Entry.hash java.util.Hashtable$HashtableEntry.hash
    java.util.concurrent.ConcurrentHashMap$Node.hash java.util.concurrent.ConcurrentHashMap$HashEntry.hash
  # A concurrent map has a base count, and a cell for each thread that collided on it.
  size_cells: java.util.concurrent.ConcurrentHashMap.counterCells
  size_cell_value: java.util.concurrent.ConcurrentHashMap$CounterCell.value
  # Which child is which shows the order of the keys, so a redacted copy forgets it.
  tree_children: >
    java.util.TreeMap$Entry.left java.util.TreeMap$Entry.right java.util.TreeMap$TreeMapEntry.left
    java.util.TreeMap$TreeMapEntry.right java.util.HashMap$TreeNode.left java.util.HashMap$TreeNode.right
    java.util.concurrent.ConcurrentHashMap$TreeNode.left java.util.concurrent.ConcurrentHashMap$TreeNode.right
  # The bounds of a view of a sorted map, and the flag that turns a view round.
  range_low: java.util.TreeMap$NavigableSubMap.lo java.util.concurrent.ConcurrentSkipListMap$SubMap.lo
  range_high: java.util.TreeMap$NavigableSubMap.hi java.util.concurrent.ConcurrentSkipListMap$SubMap.hi
  range_has_low: java.util.TreeMap$NavigableSubMap.loInclusive java.util.concurrent.ConcurrentSkipListMap$SubMap.loInclusive
  range_has_high: java.util.TreeMap$NavigableSubMap.hiInclusive java.util.concurrent.ConcurrentSkipListMap$SubMap.hiInclusive
  comparator: java.util.TreeMap.comparator java.util.concurrent.ConcurrentSkipListMap.comparator
  descending: >
    java.util.concurrent.ConcurrentSkipListMap$SubMap.isDescending java.util.LinkedHashMap$LinkedKeySet.reversed
    java.util.LinkedHashMap$LinkedValues.reversed java.util.LinkedHashMap$LinkedEntrySet.reversed

collections:
  - {class: java.util.ArrayList, kind: list, parts: elementData array, size: size, fill: 100}
  - {class: java.util.Vector, kind: list, parts: elementData, size: elementCount, fill: 100}
  - {class: java.util.Arrays$ArrayList, kind: list, parts: a}
  - {class: java.util.LinkedList, kind: list, parts: first header voidLink, back_parts: last, size: size, fill: 100}
  - class: java.util.LinkedList$Node java.util.LinkedList$Entry java.util.LinkedList$Link
    kind: node
    parts: next
    back_parts: prev previous
    elements: item element data
  - {class: java.util.ArrayDeque, kind: queue, parts: elements, start: head, fill: 100}
  - class: java.util.PriorityQueue java.util.concurrent.PriorityBlockingQueue
      java.util.concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue
    kind: queue
    parts: queue
    size: size
    fill: 100
  - {class: java.util.HashMap, kind: map, parts: table entryForNullKey, size: size, fill: 75}
  - {class: java.util.WeakHashMap, kind: map, parts: table, size: size, fill: 75, absent: NULL_KEY}
  - {class: java.util.Hashtable, kind: map, parts: table, size: count, fill: 75}
  - class: java.util.HashMap$Node java.util.HashMap$Entry java.util.HashMap$HashMapEntry java.util.Hashtable$Entry
      java.util.Hashtable$HashtableEntry java.util.WeakHashMap$Entry
    kind: node
    parts: next
    keys: key
    values: value
  - class: java.util.HashMap$TreeNode java.util.concurrent.ConcurrentHashMap$TreeNode
    kind: node
    back_parts: parent left right prev
  - {class: java.util.LinkedHashMap, kind: map, parts: head header, back_parts: tail}
  - class: java.util.LinkedHashMap$Entry java.util.LinkedHashMap$LinkedHashMapEntry java.util.LinkedHashMap$LinkedEntry
    kind: node
    parts: after nxt
    back_parts: before prv
  - {class: java.util.Properties, kind: map, parts: map, size: []}
  - {class: java.util.IdentityHashMap, kind: map, parts: table, size: size, pairs: true, absent: NULL_KEY}
  - {class: java.util.ImmutableCollections$MapN, kind: map, parts: table, size: size, pairs: true}
  - {class: java.util.EnumMap, kind: map, parts: vals, size: size, key_array: keyUniverse, slots: ordered, absent: "NULL"}
  - {class: java.util.EnumSet, kind: set, key_array: universe}
  - {class: java.util.RegularEnumSet java.util.JumboEnumSet, kind: set, bits: elements, size: size}
  - {class: java.util.TreeMap, kind: map, parts: root, size: size, fill: 100}
  - class: java.util.TreeMap$Entry java.util.TreeMap$TreeMapEntry
    kind: node
    parts: left right
    back_parts: parent
    keys: key
    values: value
    between: true
  - class: java.util.HashSet java.util.TreeSet java.util.Collections$SetFromMap
      java.util.concurrent.ConcurrentSkipListSet java.util.concurrent.CopyOnWriteArraySet
    kind: set
    parts: map backingMap m al
  - {class: java.util.ImmutableCollections$ListN, kind: list, parts: elements}
  - {class: java.util.ImmutableCollections$SetN, kind: set, parts: elements}
  - {class: java.util.ImmutableCollections$List12, kind: list, elements: e0 e1, absent: java.util.ImmutableCollections.EMPTY}
  - {class: java.util.ImmutableCollections$Set12, kind: set, elements: e0 e1, absent: java.util.ImmutableCollections.EMPTY}
  - {class: java.util.Collections$SingletonList, kind: list, elements: element}
  - {class: java.util.Collections$SingletonSet, kind: set, elements: element}
  - {class: java.util.ImmutableCollections$Map1 java.util.Collections$SingletonMap, kind: map, keys: k0 k, values: v0 v}
  - class: java.util.Collections$UnmodifiableCollection java.util.Collections$SynchronizedCollection
      java.util.Collections$CheckedCollection
    kind: list
    parts: c
  - class: java.util.Collections$UnmodifiableList java.util.Collections$SynchronizedList
      java.util.Collections$CheckedList
    kind: list
    back_parts: list
  - class: java.util.Collections$UnmodifiableSet java.util.Collections$SynchronizedSet java.util.Collections$CheckedSet
    kind: set
  - class: java.util.Collections$UnmodifiableMap java.util.Collections$SynchronizedMap java.util.Collections$CheckedMap
    kind: map
    parts: m
  - class: java.util.Collections$UnmodifiableSortedSet java.util.Collections$SynchronizedSortedSet
      java.util.Collections$CheckedSortedSet java.util.Collections$UnmodifiableNavigableSet
      java.util.Collections$SynchronizedNavigableSet java.util.Collections$CheckedNavigableSet
    kind: set
    back_parts: ss ns
  - class: java.util.Collections$UnmodifiableSortedMap java.util.Collections$SynchronizedSortedMap
      java.util.Collections$CheckedSortedMap java.util.Collections$UnmodifiableNavigableMap
      java.util.Collections$SynchronizedNavigableMap java.util.Collections$CheckedNavigableMap
    kind: map
    back_parts: sm nm
  - {class: java.util.Collections$CheckedQueue, kind: queue, back_parts: queue}
  - {class: java.util.Collections$AsLIFOQueue, kind: queue, parts: q}
  - {class: java.util.Collections$EmptyList, kind: list}
  - {class: java.util.Collections$EmptySet, kind: set}
  - {class: java.util.Collections$EmptyMap, kind: map}
  - class: java.util.concurrent.ConcurrentHashMap
    kind: map
    parts: table segments nextTable
    size: baseCount
    fill: 75
  - class: java.util.concurrent.ConcurrentHashMap$Node java.util.concurrent.ConcurrentHashMap$HashEntry
    kind: node
    parts: next
    keys: key
    values: val value
  - class: java.util.concurrent.ConcurrentHashMap$TreeBin java.util.concurrent.ConcurrentHashMap$Segment
      java.util.concurrent.ConcurrentHashMap$ForwardingNode
    kind: node
    parts: first table
    back_parts: root nextTable
  - {class: java.util.concurrent.ConcurrentHashMap$CollectionView, kind: none, parts: map}
  - {class: java.util.concurrent.ConcurrentHashMap$KeySetView, kind: set}
  - {class: java.util.concurrent.ConcurrentSkipListMap, kind: map, parts: head}
  - {class: java.util.concurrent.ConcurrentSkipListMap$Index, kind: node, parts: node, back_parts: down right}
  - class: java.util.concurrent.ConcurrentSkipListMap$Node
    kind: node
    parts: next
    keys: key
    values: val value
    needs_key: true
  - {class: java.util.concurrent.CopyOnWriteArrayList, kind: list, parts: array elements}
  # Caches use it as their hash table.
  - {class: java.util.concurrent.atomic.AtomicReferenceArray, kind: list, parts: array, slots: hashed}
  - {class: java.util.concurrent.ArrayBlockingQueue, kind: queue, parts: items, size: count, start: takeIndex}
  - {class: java.util.concurrent.DelayQueue, kind: queue, parts: q}
  - class: java.util.concurrent.LinkedBlockingQueue java.util.concurrent.LinkedBlockingDeque
      java.util.concurrent.ConcurrentLinkedQueue java.util.concurrent.ConcurrentLinkedDeque
      java.util.concurrent.LinkedTransferQueue
    kind: queue
    parts: head first
    back_parts: last tail
    size: count
  - class: java.util.concurrent.LinkedBlockingQueue$Node java.util.concurrent.LinkedBlockingDeque$Node
      java.util.concurrent.ConcurrentLinkedQueue$Node java.util.concurrent.LinkedTransferQueue$Node
      java.util.concurrent.LinkedTransferQueue$DualNode
    kind: node
    parts: next
    back_parts: prev
    elements: item
  - class: java.util.concurrent.ConcurrentLinkedDeque$Node
    kind: node
    parts: prev next
    elements: item
    between: true
  - {class: java.util.TaskQueue, kind: queue, parts: queue, size: size}
  - {class: java.lang.Thread, kind: none, parts: threadLocals inheritableThreadLocals}
  - {class: java.lang.ThreadLocal$ThreadLocalMap, kind: map, parts: table, size: size}
  - {class: java.lang.ThreadLocal$ThreadLocalMap$Entry, kind: node, values: value}

  # Views. A chain shows the field that leads from a view to its backing collection, since a small view may pin a large one.
  - class: java.util.AbstractMap$1 java.util.HashMap$KeySet java.util.LinkedHashMap$LinkedKeySet java.util.Hashtable$KeySet
      java.util.WeakHashMap$KeySet java.util.IdentityHashMap$KeySet java.util.EnumMap$KeySet java.util.TreeMap$KeySet
      java.util.concurrent.ConcurrentSkipListMap$KeySet
    kind: set
    backing: this$0 m
    view: keys
  - class: java.util.AbstractMap$2 java.util.HashMap$Values java.util.LinkedHashMap$LinkedValues
      java.util.Hashtable$ValueCollection java.util.WeakHashMap$Values java.util.IdentityHashMap$Values
      java.util.EnumMap$Values java.util.TreeMap$Values java.util.concurrent.ConcurrentSkipListMap$Values
    kind: list
    backing: this$0 m
    view: values
  - class: java.util.HashMap$EntrySet java.util.LinkedHashMap$LinkedEntrySet java.util.Hashtable$EntrySet
      java.util.WeakHashMap$EntrySet java.util.IdentityHashMap$EntrySet java.util.EnumMap$EntrySet java.util.TreeMap$EntrySet
      java.util.TreeMap$NavigableSubMap$EntrySetView java.util.concurrent.ConcurrentSkipListMap$EntrySet
      java.util.ImmutableCollections$MapN$1 java.util.Properties$EntrySet
    kind: map
    backing: this$0 m entrySet
    view: entries
  - class: java.util.concurrent.ConcurrentHashMap$ValuesView
    kind: list
    backing: java.util.concurrent.ConcurrentHashMap$CollectionView.map
    view: values
  - class: java.util.concurrent.ConcurrentHashMap$EntrySetView
    kind: map
    backing: java.util.concurrent.ConcurrentHashMap$CollectionView.map
    view: entries
  - class: java.util.AbstractList$SubList java.util.ArrayList$SubList java.util.ImmutableCollections$SubList
      java.util.SubList java.util.concurrent.CopyOnWriteArrayList$COWSubList
    kind: list
    backing: root l this$0
    view: slice
    start: offset
    size: size
  - {class: java.util.TreeMap$NavigableSubMap java.util.concurrent.ConcurrentSkipListMap$SubMap, kind: map, backing: m, view: range}
  - {class: java.util.TreeMap$DescendingSubMap, kind: map, reversed: true}
  - class: java.util.ReverseOrderListView java.util.LinkedList$ReverseOrderLinkedListView
      java.util.concurrent.CopyOnWriteArrayList$Reversed
    kind: list
    backing: base list
    size: []
    reversed: true
  - {class: java.util.ReverseOrderDequeView, kind: queue, backing: base, reversed: true}
  - class: java.util.ReverseOrderSortedSetView java.util.LinkedHashSet$1ReverseLinkedHashSetView
    kind: set
    backing: base this$0
    reversed: true
  - class: java.util.ReverseOrderSortedMapView java.util.LinkedHashMap$ReversedLinkedHashMapView
    kind: map
    backing: base
    reversed: true
  - {class: java.util.Collections$CopiesList, kind: list, backing: element, view: copies, size: n}
