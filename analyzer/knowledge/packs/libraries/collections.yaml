---
# Libraries of collections. Where a map's keys or its values are no objects, it shows as a set of the others.
name: collections
requires: com.carrotsearch.hppc gnu.trove io.netty it.unimi.dsi org.apache.commons org.eclipse.collections org.jctools

classes:
  cache_node: org.apache.commons.collections4.map.AbstractReferenceMap$SoftRef
    org.apache.commons.collections4.map.AbstractReferenceMap$WeakRef
fields:
  cache_node_value: java.lang.ref.Reference.referent

collections:
  # fastutil
  - class: it.unimi.dsi.fastutil.objects.ObjectArrayList it.unimi.dsi.fastutil.objects.ReferenceArrayList
      it.unimi.dsi.fastutil.ints.IntArrayList it.unimi.dsi.fastutil.longs.LongArrayList
      it.unimi.dsi.fastutil.doubles.DoubleArrayList
    kind: list
    parts: a
    size: size
  - class: it.unimi.dsi.fastutil.objects.Object2ObjectOpenHashMap
      it.unimi.dsi.fastutil.objects.Object2ObjectLinkedOpenHashMap
      it.unimi.dsi.fastutil.objects.Object2ReferenceOpenHashMap
      it.unimi.dsi.fastutil.objects.Object2ReferenceLinkedOpenHashMap
      it.unimi.dsi.fastutil.objects.Reference2ObjectOpenHashMap
      it.unimi.dsi.fastutil.objects.Reference2ObjectLinkedOpenHashMap
      it.unimi.dsi.fastutil.objects.Reference2ReferenceOpenHashMap
      it.unimi.dsi.fastutil.objects.Reference2ReferenceLinkedOpenHashMap
    kind: map
    parts: value
    back_parts: key
    key_array: key
    size: size
  - class: it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap it.unimi.dsi.fastutil.ints.Int2ObjectLinkedOpenHashMap
      it.unimi.dsi.fastutil.ints.Int2ReferenceOpenHashMap it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap
      it.unimi.dsi.fastutil.ints.Int2LongOpenHashMap it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap
      it.unimi.dsi.fastutil.longs.Long2ObjectLinkedOpenHashMap it.unimi.dsi.fastutil.longs.Long2ReferenceOpenHashMap
      it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap
    kind: set
    parts: value
    size: size
  - class: it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap it.unimi.dsi.fastutil.objects.Object2LongOpenHashMap
      it.unimi.dsi.fastutil.objects.Object2DoubleOpenHashMap it.unimi.dsi.fastutil.objects.Reference2IntOpenHashMap
      it.unimi.dsi.fastutil.objects.ObjectOpenHashSet it.unimi.dsi.fastutil.objects.ObjectLinkedOpenHashSet
      it.unimi.dsi.fastutil.objects.ReferenceOpenHashSet it.unimi.dsi.fastutil.ints.IntOpenHashSet
      it.unimi.dsi.fastutil.longs.LongOpenHashSet
    kind: set
    parts: key
    size: size
  # Trove
  - {class: gnu.trove.impl.hash.THash, kind: set, size: _size}
  - {class: gnu.trove.impl.hash.TObjectHash, kind: set, parts: _set, absent: FREE REMOVED}
  - class: gnu.trove.map.hash.THashMap
    kind: map
    parts: _values
    back_parts: gnu.trove.impl.hash.TObjectHash._set
    key_array: gnu.trove.impl.hash.TObjectHash._set
  - {class: gnu.trove.map.hash.TIntObjectHashMap gnu.trove.map.hash.TLongObjectHashMap, kind: set, parts: _values}
  - class: gnu.trove.list.array.TIntArrayList gnu.trove.list.array.TLongArrayList gnu.trove.list.array.TDoubleArrayList
    kind: list
    parts: _data
    size: _pos
  # HPPC
  - class: com.carrotsearch.hppc.ObjectArrayList com.carrotsearch.hppc.IntArrayList com.carrotsearch.hppc.LongArrayList
    kind: list
    parts: buffer
    size: elementsCount
  - {class: com.carrotsearch.hppc.ObjectObjectHashMap, kind: map, parts: values, back_parts: keys, key_array: keys}
  - {class: com.carrotsearch.hppc.IntObjectHashMap com.carrotsearch.hppc.LongObjectHashMap, kind: set, parts: values}
  - class: com.carrotsearch.hppc.ObjectHashSet com.carrotsearch.hppc.ObjectIntHashMap
      com.carrotsearch.hppc.ObjectLongHashMap
    kind: set
    parts: keys
  # Eclipse Collections
  - {class: org.eclipse.collections.impl.list.mutable.FastList, kind: list, parts: items, size: size}
  # Commons Collections
  - class: org.apache.commons.collections4.map.AbstractHashedMap org.apache.commons.collections.map.AbstractHashedMap
    kind: map
    parts: data
    size: size
    absent: "NULL"
  - class: org.apache.commons.collections4.map.AbstractHashedMap$HashEntry
      org.apache.commons.collections.map.AbstractHashedMap$HashEntry
    kind: node
    parts: next
    keys: key
    values: value
  - class: org.apache.commons.collections4.map.AbstractLinkedMap org.apache.commons.collections.map.AbstractLinkedMap
    kind: map
    parts: header
  - class: org.apache.commons.collections4.map.AbstractLinkedMap$LinkEntry
      org.apache.commons.collections.map.AbstractLinkedMap$LinkEntry
    kind: node
    parts: after
    back_parts: before
  - class: org.apache.commons.collections4.map.AbstractMapDecorator
      org.apache.commons.collections.map.AbstractMapDecorator
    kind: map
    parts: map
  - class: org.apache.commons.collections4.queue.CircularFifoQueue
      org.apache.commons.collections.buffer.BoundedFifoBuffer
    kind: queue
    parts: elements
    start: start
  # JCTools, and Netty's copy of it
  - class: org.jctools.queues.ConcurrentCircularArrayQueue
      io.netty.util.internal.shaded.org.jctools.queues.ConcurrentCircularArrayQueue
    kind: queue
    parts: buffer
  - class: org.jctools.queues.BaseLinkedQueueConsumerNodeRef
      io.netty.util.internal.shaded.org.jctools.queues.BaseLinkedQueueConsumerNodeRef
    kind: queue
    parts: consumerNode
  - class: org.jctools.queues.BaseLinkedQueueProducerNodeRef
      io.netty.util.internal.shaded.org.jctools.queues.BaseLinkedQueueProducerNodeRef
    kind: queue
    back_parts: producerNode
  - class: org.jctools.queues.LinkedQueueNode io.netty.util.internal.shaded.org.jctools.queues.LinkedQueueNode
    kind: node
    parts: next
    elements: value
  # The last slot of a full chunk has the next chunk.
  - class: org.jctools.queues.BaseMpscLinkedArrayQueueConsumerFields
      io.netty.util.internal.shaded.org.jctools.queues.BaseMpscLinkedArrayQueueConsumerFields
    kind: queue
    parts: consumerBuffer
    nested: true
    slots: ordered
    absent: org.jctools.queues.BaseMpscLinkedArrayQueue.JUMP io.netty.util.internal.shaded.org.jctools.queues.BaseMpscLinkedArrayQueue.JUMP
  # Netty
  - class: io.netty.util.collection.IntObjectHashMap io.netty.util.collection.LongObjectHashMap
      io.netty.util.collection.ShortObjectHashMap io.netty.util.collection.CharObjectHashMap
      io.netty.util.collection.ByteObjectHashMap
    kind: set
    parts: values
    size: size
    absent: NULL_VALUE
  - {class: io.netty.util.internal.DefaultPriorityQueue, kind: queue, parts: queue, size: size}

bounds:
  - class: org.apache.commons.collections4.map.LRUMap org.apache.commons.collections.map.LRUMap
    limit: maxSize
    setting: maxSize
    fix: Create {owner} with a smaller `maxSize`, or make its entries smaller.
  - class: org.apache.commons.collections4.queue.CircularFifoQueue
      org.apache.commons.collections.buffer.BoundedFifoBuffer
    limit: maxElements
    setting: maxElements
    fix: Create {owner} with a smaller size, or make its items smaller.
