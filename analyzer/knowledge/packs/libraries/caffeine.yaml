---
name: caffeine

# Its map leads to nodes of its own, of generated classes.
classes:
  cache_node: com.github.benmanes.caffeine.cache.Node
fields:
  cache_node_value: com.github.benmanes.caffeine.cache.*.value

collections:
  - class: com.github.benmanes.caffeine.cache.BoundedLocalCache com.github.benmanes.caffeine.cache.UnboundedLocalCache
    kind: map
    parts: data
  - class: com.github.benmanes.caffeine.cache.BoundedLocalCache$BoundedLocalManualCache
      com.github.benmanes.caffeine.cache.UnboundedLocalCache$UnboundedLocalManualCache
    kind: map
    parts: cache
