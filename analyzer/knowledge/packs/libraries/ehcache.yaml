---
name: ehcache
requires: net.sf.ehcache org.ehcache

collections:
  - {class: net.sf.ehcache.store.chm.SelectableConcurrentHashMap, kind: map, parts: segments}
  - {class: net.sf.ehcache.store.chm.SelectableConcurrentHashMap$Segment, kind: node, parts: table}
  - {class: net.sf.ehcache.store.chm.SelectableConcurrentHashMap$HashEntry, kind: node, parts: next, keys: key, values: value}
  # Both versions carry a copy of the JDK's ConcurrentHashMap.
  - class: net.sf.ehcache.util.concurrent.ConcurrentHashMap org.ehcache.impl.internal.concurrent.ConcurrentHashMap
    kind: map
    parts: table
    back_parts: nextTable
  - class: net.sf.ehcache.util.concurrent.ConcurrentHashMap$Node org.ehcache.impl.internal.concurrent.ConcurrentHashMap$Node
    kind: node
    parts: next
    keys: key
    values: val
    needs_key: true
  - class: net.sf.ehcache.util.concurrent.ConcurrentHashMap$Tree* org.ehcache.impl.internal.concurrent.ConcurrentHashMap$Tree*
    kind: node
    parts: first
    back_parts: root parent left right prev
    needs_key: true

bounds:
  - class: net.sf.ehcache.store.MemoryStore
    limit: maximumSize
    setting: maxEntriesLocalHeap
    fix: Lower this cache's `maxEntriesLocalHeap` to what fits, or bound it in bytes with `maxBytesLocalHeap`.
  - class: org.ehcache.impl.internal.store.heap.OnHeapStore
    when: map/org.ehcache.impl.internal.store.heap.*.byteSized == false
    limit: capacity
    setting: heap(entries)
    fix: Lower the number of entries in this cache's `heap` resource, or move most of them to an `offheap` or `disk` tier.
  - class: org.ehcache.impl.internal.store.heap.OnHeapStore
    when: map/org.ehcache.impl.internal.store.heap.*.byteSized == true
    limit: capacity
    used: map/org.ehcache.impl.internal.store.heap.*.byteSize
    setting: heap(bytes)
    fix: Lower the size of this cache's `heap` resource, or move most of it to an `offheap` or `disk` tier.

causes:
  - held_by: net.sf.ehcache.store.MemoryStore.map
    if_leak: >
      Give this cache a `maxEntriesLocalHeap` or `maxBytesLocalHeap`; 0 means no limit. An expired entry stays in memory
      until it is read or evicted, so a time to live alone frees nothing.
    if_overflow: Lower this cache's `maxEntriesLocalHeap` or `maxBytesLocalHeap` to what fits; 0 means no limit.
  - held_by: org.ehcache.impl.internal.store.heap.OnHeapStore.map
    if_leak: >
      Give this cache a `heap` resource that fits. One that is created through JCache without a configuration has no
      limit, and an expired entry stays in memory until it is read or evicted.
  - held_by: net.sf.ehcache.CacheManager.ALL_CACHE_MANAGERS
    members: net.sf.ehcache.CacheManager
    least: 50
    means: leak
    says: Ehcache keeps each CacheManager, with its caches, until it is shut down.
    if_leak: Share one CacheManager, or call `shutdown()` on each when its work is over.
