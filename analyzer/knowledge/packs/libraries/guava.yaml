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
      com.google.common.collect.MapMakerInternalMap$StrongKeyStrongValueEntry*
    kind: node
    parts: valueReference next
    back_parts: nextAccess previousAccess nextWrite previousWrite
    keys: key
    values: referent value
