---
name: caffeine
requires: com.github.benmanes.caffeine

# Its map leads to nodes of its own, of generated classes. Weak keys and weak or soft values lie in references.
classes:
  cache_node: com.github.benmanes.caffeine.cache.Node com.github.benmanes.caffeine.cache.References$*
fields:
  cache_node_value: com.github.benmanes.caffeine.cache.*.value java.lang.ref.Reference.referent

collections:
  - class: com.github.benmanes.caffeine.cache.BoundedLocalCache com.github.benmanes.caffeine.cache.UnboundedLocalCache
    kind: map
    parts: data
  - class: com.github.benmanes.caffeine.cache.BoundedLocalCache$BoundedLocalManualCache
      com.github.benmanes.caffeine.cache.UnboundedLocalCache$UnboundedLocalManualCache
    kind: map
    parts: cache
  - class: com.github.benmanes.caffeine.cache.LocalAsyncLoadingCache
      com.github.benmanes.caffeine.cache.BoundedLocalCache$BoundedLocalAsync*
      com.github.benmanes.caffeine.cache.UnboundedLocalCache$UnboundedLocalAsync*
    kind: map
    parts: cache
  - class: com.github.benmanes.caffeine.cache.LocalAsyncLoadingCache$LoadingCacheView
      com.github.benmanes.caffeine.cache.LocalAsyncCache$CacheView
    kind: map
    parts: this$0 asyncCache
  - class: com.github.benmanes.caffeine.cache.LocalAsyncLoadingCache$AsMapView
      com.github.benmanes.caffeine.cache.LocalAsyncCache$AsMapView
    kind: map
    parts: delegate
  - {class: com.github.benmanes.caffeine.cache.LocalAsyncCache$AsyncAsMapView, kind: map, parts: asyncCache}
  - class: com.github.benmanes.caffeine.cache.BoundedLocalCache$KeySetView
      com.github.benmanes.caffeine.cache.UnboundedLocalCache$KeySetView
    kind: set
    backing: cache
    view: keys
  - class: com.github.benmanes.caffeine.cache.BoundedLocalCache$ValuesView
      com.github.benmanes.caffeine.cache.UnboundedLocalCache$ValuesView
    kind: list
    backing: cache
    view: values

# The fields are in generated subclasses, which have only those that the cache's settings need.
bounds:
  - class: com.github.benmanes.caffeine.cache.BoundedLocalCache
    limit: com.github.benmanes.caffeine.cache.*.maximum
    setting: maximumSize
    fix: Lower the `maximumSize` of {owner} to what fits, or bound it in bytes with `maximumWeight` and a `weigher`.
  - class: com.github.benmanes.caffeine.cache.BoundedLocalCache
    when: weigher/com.github.benmanes.caffeine.cache.BoundedWeigher.delegate != null
    limit: com.github.benmanes.caffeine.cache.*.maximum
    used: com.github.benmanes.caffeine.cache.*.weightedSize
    setting: maximumWeight
    fix: &lower_the_weight >
      Lower the `maximumWeight` of {owner}, and check that its `weigher` counts all that an entry holds.
  - class: com.github.benmanes.caffeine.cache.BoundedLocalCache
    when: >-
      weigher/com.github.benmanes.caffeine.cache.Async$AsyncWeigher.delegate/
      com.github.benmanes.caffeine.cache.BoundedWeigher.delegate != null
    limit: com.github.benmanes.caffeine.cache.*.maximum
    used: com.github.benmanes.caffeine.cache.*.weightedSize
    setting: maximumWeight
    fix: *lower_the_weight

causes:
  - through: com.github.benmanes.caffeine.cache.BoundedLocalCache*
    if_leak: >
      Give the cache {owner} a `maximumSize` (or `maximumWeight`) that fits the heap, and an expiry that is no longer
      than its entries are of use.
  - through: com.github.benmanes.caffeine.cache.UnboundedLocalCache*
    if_leak: &bound_it >
      The cache {owner} has no bound on its size. Build it with `maximumSize` (or `maximumWeight`), and with an
      `expireAfterWrite` or `expireAfterAccess` that is no longer than its entries are of use.
    if_overflow: *bound_it
  - through: com.github.benmanes.caffeine.cache.UnboundedLocalCache*
    least: 1000
    means: unbounded
    says: It is a Caffeine cache with neither a maximum size nor an expiry, so it never evicts.
