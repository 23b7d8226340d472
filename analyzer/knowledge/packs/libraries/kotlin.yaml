---
# Most of Kotlin's collections are the JDK's.
name: kotlin
requires: kotlin kotlinx

collections:
  - {class: kotlin.collections.EmptyList, kind: list}
  - {class: kotlin.collections.EmptySet, kind: set}
  - {class: kotlin.collections.EmptyMap, kind: map}
  - {class: kotlin.collections.ArrayDeque, kind: queue, parts: elementData, start: head, size: size}
  - {class: kotlin.collections.ArrayAsCollection, kind: list, parts: values}
  - class: kotlin.collections.ReversedList kotlin.collections.ReversedListReadOnly
    kind: list
    backing: delegate
    reversed: true
  - class: kotlin.collections.builders.MapBuilder
    kind: map
    parts: valuesArray
    back_parts: keysArray
    key_array: keysArray
    size: size
  - {class: kotlin.collections.builders.SetBuilder, kind: set, parts: backing}
  # The frames of a suspended coroutine, from the innermost outwards.
  - {class: kotlin.coroutines.jvm.internal.BaseContinuationImpl, kind: node, parts: completion}
  # A job lists its children and its handlers in a ring of nodes. Later releases add $volatile to these fields' names.
  - {class: kotlinx.coroutines.JobSupport, kind: set, parts: _state _state$volatile}
  - {class: kotlinx.coroutines.JobSupport$Finishing kotlinx.coroutines.InactiveNodeList, kind: node, parts: list}
  - class: kotlinx.coroutines.internal.LockFreeLinkedListNode
    kind: node
    parts: _next _next$volatile
    back_parts: _prev _prev$volatile
  - class: kotlinx.coroutines.ChildHandleNode kotlinx.coroutines.ChildContinuation kotlinx.coroutines.InvokeOnCompletion
      kotlinx.coroutines.InvokeOnCancelling
    kind: node
    elements: childJob child handler
  - {class: kotlinx.coroutines.internal.ThreadSafeHeap, kind: queue, parts: a, size: size _size _size$volatile}
  # Some builds keep those fields in these.
  - {class: kotlinx.atomicfu.AtomicRef, kind: node, parts: value}

methods:
  idle: kotlinx.coroutines.scheduling.CoroutineScheduler$Worker.*ark
fields:
  thread_pool: kotlinx.coroutines.scheduling.CoroutineScheduler$Worker.this$0

# A job that is over has its result as its state. A Deferred with a value may be kept for that value.
ended:
  - class: kotlinx.coroutines.JobSupport
    when: _state|_state$volatile == kotlin.Unit
    says: the jobs have completed
    fix: Take each Job out of {owner} in `invokeOnCompletion`, or let a CoroutineScope keep track of them.
  - class: kotlinx.coroutines.JobSupport
    when: _state/kotlinx.atomicfu.AtomicRef.value == kotlin.Unit
    says: the jobs have completed
    fix: Take each Job out of {owner} in `invokeOnCompletion`, or let a CoroutineScope keep track of them.
  - class: kotlinx.coroutines.JobSupport
    when: _state|_state$volatile/kotlinx.coroutines.CompletedExceptionally.cause != null
    says: the jobs were cancelled or have failed
    fix: Take each Job out of {owner} in `invokeOnCompletion`, or let a CoroutineScope keep track of them.
  - class: kotlinx.coroutines.JobSupport
    when: _state/kotlinx.atomicfu.AtomicRef.value/kotlinx.coroutines.CompletedExceptionally.cause != null
    says: the jobs were cancelled or have failed
    fix: Take each Job out of {owner} in `invokeOnCompletion`, or let a CoroutineScope keep track of them.
