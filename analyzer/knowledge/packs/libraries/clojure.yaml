---
name: clojure
requires: clojure.lang

classes:
  var: clojure.lang.Var

fields:
  var_value: clojure.lang.Var.root
  var_name: clojure.lang.Var.sym
  var_namespace: clojure.lang.Var.ns
  # These lead from a symbol or a namespace to the string with its name.
  symbol_name: clojure.lang.Symbol.name clojure.lang.Namespace.name
  wrapped: clojure.lang.Atom.state clojure.lang.Volatile.val clojure.lang.Agent.state
  tree_children: clojure.lang.PersistentTreeMap$*.left clojure.lang.PersistentTreeMap$*.right

collections:
  - class: clojure.lang.PersistentVector clojure.lang.PersistentVector$TransientVector
    kind: list
    parts: root tail
    size: cnt
  - {class: clojure.lang.PersistentVector$Node, kind: node, parts: array, slots: ordered}
  - {class: clojure.lang.APersistentVector$SubVector, kind: list, backing: v, view: slice, start: start, end: end}
  - {class: clojure.lang.PersistentList, kind: list, elements: _first, parts: _rest, size: _count}
  - {class: clojure.lang.PersistentList$EmptyList, kind: list}
  - {class: clojure.lang.PersistentQueue, kind: queue, parts: f r, size: cnt}
  - class: clojure.lang.PersistentArrayMap clojure.lang.PersistentArrayMap$TransientArrayMap
    kind: map
    parts: array
    pairs: true
  - class: clojure.lang.PersistentHashMap clojure.lang.PersistentHashMap$TransientHashMap
    kind: map
    parts: root
    values: nullValue
    size: count
  # Where a key is null, the slot of its value has a further node.
  - class: clojure.lang.PersistentHashMap$BitmapIndexedNode clojure.lang.PersistentHashMap$HashCollisionNode
    kind: node
    parts: array
    pairs: true
  - {class: clojure.lang.PersistentHashMap$ArrayNode, kind: node, parts: array}
  - {class: clojure.lang.PersistentTreeMap, kind: map, parts: tree, size: _count}
  - class: clojure.lang.PersistentTreeMap$Node clojure.lang.PersistentTreeMap$Red* clojure.lang.PersistentTreeMap$Black*
    kind: node
    parts: left right
    keys: key
    values: val
    between: true
  - {class: clojure.lang.APersistentSet clojure.lang.ATransientSet, kind: set, parts: impl}
  # The cells of a sequence fold in chains. It has no size, since its rest may not have been computed.
  - {class: clojure.lang.Cons, kind: node, elements: _first, parts: _more}
  - {class: clojure.lang.LazySeq, kind: node, parts: s sv}
  - {class: clojure.lang.ChunkedCons, kind: node, parts: chunk _more}
  - {class: clojure.lang.ArrayChunk, kind: node, parts: array, slots: ordered}
