---
# Scala 2.11 to 2.13. Scala 3 uses the library of 2.13.
name: scala
requires: scala

fields:
  tree_children: >
    scala.collection.immutable.RedBlackTree$Tree.left scala.collection.immutable.RedBlackTree$Tree.right
    scala.collection.immutable.RedBlackTree$Tree._left scala.collection.immutable.RedBlackTree$Tree._right
    scala.collection.mutable.RedBlackTree$Node.left scala.collection.mutable.RedBlackTree$Node.right

collections:
  - {class: scala.collection.immutable.$colon$colon, kind: list, elements: head hd, parts: tl next}
  - {class: scala.collection.immutable.Nil$, kind: list}
  - {class: scala.collection.immutable.Queue, kind: queue, parts: out in}
  - {class: scala.collection.immutable.ArraySeq$ofRef, kind: list, parts: unsafeArray}
  # Up to 2.12 a vector has the displays, and from 2.13 on it has prefixes, data and suffixes.
  - class: scala.collection.immutable.Vector
    kind: list
    parts: display5 display4 display3 display2 display1 display0 prefix1
    start: startIndex
    end: endIndex
    nested: true
  - {class: scala.collection.immutable.BigVector, kind: list, parts: suffix1, size: length0}
  - class: scala.collection.immutable.Vector2 scala.collection.immutable.Vector3 scala.collection.immutable.Vector4
      scala.collection.immutable.Vector5 scala.collection.immutable.Vector6
    kind: list
    parts: scala.collection.immutable.Vector.prefix1
      prefix2 prefix3 prefix4 prefix5 data2 data3 data4 data5 data6 suffix5 suffix4 suffix3 suffix2
  - {class: scala.collection.immutable.Map$EmptyMap$, kind: map}
  - class: scala.collection.immutable.Map$Map1 scala.collection.immutable.Map$Map2 scala.collection.immutable.Map$Map3
      scala.collection.immutable.Map$Map4
    kind: map
    keys: key1 key2 key3 key4
    values: value1 value2 value3 value4
  - {class: scala.collection.immutable.Set$EmptySet$, kind: set}
  - class: scala.collection.immutable.Set$Set1 scala.collection.immutable.Set$Set2 scala.collection.immutable.Set$Set3
      scala.collection.immutable.Set$Set4
    kind: set
    elements: elem1 elem2 elem3 elem4
  - {class: scala.collection.immutable.HashMap, kind: map, parts: rootNode}
  - {class: scala.collection.immutable.HashSet, kind: set, parts: rootNode}
  - {class: scala.collection.immutable.BitmapIndexedMapNode, kind: node, parts: content, pairs: true}
  - {class: scala.collection.immutable.BitmapIndexedSetNode, kind: node, parts: content}
  - class: scala.collection.immutable.HashCollisionMapNode scala.collection.immutable.HashCollisionSetNode
    kind: node
    parts: content
  # Up to 2.12 each node of a hash trie is a map or a set of its own.
  - {class: "scala.collection.immutable.HashMap[] scala.collection.immutable.HashSet[]", kind: node}
  - {class: scala.collection.immutable.HashMap$HashTrieMap, kind: map, parts: elems, size: size0}
  - class: scala.collection.immutable.HashMap$HashMap1 scala.collection.immutable.HashMap$HashMapCollision1
      scala.collection.immutable.ListMap$Node
    kind: map
    keys: key
    values: value _value
    parts: kvs $outer _init
  - {class: scala.collection.immutable.HashSet$HashTrieSet, kind: set, parts: elems, size: size0}
  - class: scala.collection.immutable.HashSet$HashSet1 scala.collection.immutable.HashSet$HashSetCollision1
      scala.collection.immutable.ListSet$Node
    kind: set
    elements: key head elem
    parts: ks $outer
  - {class: scala.collection.immutable.TreeMap, kind: map, parts: tree}
  - {class: scala.collection.immutable.TreeSet, kind: set, parts: tree}
  - class: scala.collection.immutable.RedBlackTree$Tree
    kind: node
    parts: left right _left _right
    keys: key _key
    values: value _value
    between: true
  - {class: scala.collection.mutable.ArrayBuffer, kind: list, parts: array, size: size0}
  - class: scala.collection.mutable.WrappedArray$ofRef scala.collection.mutable.ArraySeq$ofRef
    kind: list
    parts: array
  - class: scala.collection.mutable.ListBuffer
    kind: list
    parts: first start
    back_parts: last0
    size: len
  - class: scala.collection.mutable.ArrayDeque
    kind: queue
    parts: array
    start: start
  - {class: scala.collection.mutable.MutableList, kind: list, parts: first0, back_parts: last0, size: len}
  - {class: scala.collection.mutable.LinkedList, kind: node, elements: elem, parts: next}
  - class: scala.collection.mutable.HashMap
    kind: map
    parts: table
    size: tableSize contentSize
  - class: scala.collection.mutable.HashSet
    kind: set
    parts: table
    size: tableSize contentSize
  - class: scala.collection.mutable.DefaultEntry scala.collection.mutable.HashMap$Node
      scala.collection.mutable.HashSet$Node
    kind: node
    parts: next _next
    keys: key _key
    values: value _value
  - class: scala.collection.mutable.LinkedHashMap
    kind: map
    parts: firstEntry
    back_parts: lastEntry table
    size: tableSize contentSize
  - class: scala.collection.mutable.LinkedHashSet
    kind: set
    parts: firstEntry
    back_parts: lastEntry table
    size: tableSize contentSize
  - class: scala.collection.mutable.LinkedEntry scala.collection.mutable.LinkedHashMap$LinkedEntry
      scala.collection.mutable.LinkedHashSet$Entry
    kind: node
    parts: later
    back_parts: earlier next
    keys: key
    values: value
  - class: scala.collection.mutable.AnyRefMap
    kind: map
    parts: _values
    back_parts: _keys
    key_array: _keys
  - {class: scala.collection.mutable.TreeMap, kind: map, parts: tree}
  - {class: scala.collection.mutable.RedBlackTree$Tree, kind: node, parts: root}
  - class: scala.collection.mutable.RedBlackTree$Node
    kind: node
    parts: left right
    back_parts: parent
    keys: key
    values: value
    between: true
  - {class: scala.collection.concurrent.TrieMap, kind: map, parts: root}
  - class: scala.collection.concurrent.INodeBase scala.collection.concurrent.CNode scala.collection.concurrent.LNode
    kind: node
    parts: mainnode array listmap
  - {class: scala.collection.concurrent.SNode scala.collection.concurrent.TNode, kind: node, keys: k, values: v}
