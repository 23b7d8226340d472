---
# Ordinary words in the names of fields and methods. They are read only in the application's own classes, and what
# they suggest counts as a guess.
name: words

words:
  ended: >
    closed cancelled canceled disposed destroyed done finished completed complete expired released stopped terminated
    invalidated shutdown dead deleted removed detached disconnected recycled ended aborted failed committed acknowledged
    acked delivered discarded retired
  live: open opened active alive valid running connected attached
  state: state status phase
  # With one of these, a flag is a setting or the state of one step.
  not_state: on when if after should auto keep allow can not no un read write load init
  size: size count top depth used sp
  not_size: mod max batch block page chunk disk space memory bytes byte ref use
  bound: max maximum limit capacity bound cap keep retain window budget
  bytes: bytes byte weight memory kb mb gb kilobytes megabytes gigabytes
  # A number with one of these is no count of entries, in anybody's code.
  other_quantity: >
    age ms millis milliseconds nanos seconds secs minutes hours days time timeout idle ttl delay interval period
    duration lifetime lifespan expiry expire expiration life wait sleep retries retry attempts length len id ids seed port
    uid depth value amount price cents version threads seen so far order initial min minimum default threshold batch
    buffer
  listener: >
    listener listeners observer observers subscriber subscribers subscriptions callback callbacks handlers watchers
    hooks
  loop: main run loop serve start listen consume poll forever
  # These say so wherever the method is called from.
  endless: loop forever consume poll listen pump
  loading: load preload init initialize initialise warm warmup populate prime import bootstrap restore
  current: current executing running
  # Few of these outlive a collection, so a histogram with many of them has counted garbage.
  passing_classes: >
    java.util.ArrayList$Itr java.util.HashMap$KeyIterator java.util.HashMap$ValueIterator
    java.util.HashMap$EntryIterator java.util.LinkedHashMap$LinkedEntryIterator java.util.LinkedList$ListItr
    java.util.concurrent.ConcurrentHashMap$EntryIterator java.util.concurrent.ConcurrentHashMap$ValueIterator
    java.util.concurrent.CopyOnWriteArrayList$COWIterator java.util.stream.ReferencePipeline$Head
    java.util.Formatter$FormatSpecifier
  builder_classes: java.lang.StringBuilder java.lang.StringBuffer java.nio.HeapCharBuffer
