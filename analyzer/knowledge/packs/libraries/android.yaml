---
name: android

collections:
  - {class: android.util.ArrayMap, kind: map, parts: mArray, size: mSize, pairs: true}
  - {class: android.util.ArraySet, kind: set, parts: mArray, size: mSize}
  - {class: androidx.collection.SimpleArrayMap, kind: map, parts: mArray array, size: mSize size, pairs: true}
  - {class: androidx.collection.ArraySet, kind: set, parts: mArray array, size: mSize _size}
  - {class: android.util.LruCache androidx.collection.LruCache, kind: map, parts: map}
  # Their keys are no objects, so they show as sets of their values.
  - {class: android.util.SparseArray android.util.LongSparseArray, kind: set, parts: mValues, absent: DELETED}
