---
name: caffeine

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
