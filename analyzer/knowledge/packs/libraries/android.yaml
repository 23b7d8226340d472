---
name: android

collections:
  - {class: android.util.ArrayMap, kind: map, parts: mArray, size: mSize, pairs: true}
  - {class: android.util.ArraySet, kind: set, parts: mArray, size: mSize}
