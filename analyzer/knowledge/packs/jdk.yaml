---
# The JDK's own classes, from 5 to 25, and Android's copies of them.
name: jdk

classes:
  string: java.lang.String
  string_builder: java.lang.AbstractStringBuilder
  enum: java.lang.Enum
  boxed_number: >
    java.lang.Byte java.lang.Character java.lang.Short java.lang.Integer java.lang.Long java.lang.Float java.lang.Double
  box: >
    java.lang.Boolean java.lang.Byte java.lang.Character java.lang.Short java.lang.Integer java.lang.Long
    java.lang.Float java.lang.Double java.util.concurrent.atomic.AtomicInteger java.util.concurrent.atomic.AtomicLong
  atomic_boolean: java.util.concurrent.atomic.AtomicBoolean
  loader: java.lang.ClassLoader
  reflection_loader: jdk.internal.reflect.DelegatingClassLoader sun.reflect.DelegatingClassLoader
  # These live as long as the JVM does, or as the method that they serve.
  jvm_loader: >
    jdk.internal.loader.ClassLoaders$* jdk.internal.reflect.DelegatingClassLoader sun.misc.Launcher$*
    sun.reflect.DelegatingClassLoader sun.reflect.misc.MethodUtil java.lang.BootClassLoader
  # Their statics give the layout of objects, to other tools too.
  layout_constants: jdk.internal.misc.Unsafe sun.misc.Unsafe jdk.internal.misc.UnsafeConstants java.lang.StringUTF16
  class_value_map: java.lang.ClassValue$ClassValueMap
  stack_chunk: jdk.internal.vm.StackChunk
  # What the JVM writes over unused parts of the heap.
  filler: int[] jdk.internal.vm.FillerObject jdk.internal.vm.FillerArray jdk.internal.vm.FillerElement[]
  protection_domain: java.security.ProtectionDomain
  jvm_management: sun.management.VMManagementImpl
  thread: java.lang.Thread
  virtual_thread: java.lang.BaseVirtualThread
  thread_local_entry: java.lang.ThreadLocal$ThreadLocalMap$Entry
  pool: java.util.concurrent.ThreadPoolExecutor
  pool_worker: java.util.concurrent.ThreadPoolExecutor$Worker
  boundary: >
    java.lang.Thread java.lang.ThreadGroup java.lang.Class java.lang.ClassLoader java.lang.Module java.lang.ref.Reference
  reference: java.lang.ref.Reference
  soft_reference: java.lang.ref.SoftReference
  final_reference: java.lang.ref.FinalReference
  out_of_memory_error: java.lang.OutOfMemoryError
  direct_buffer: java.nio.DirectByteBuffer
  date: java.util.Date
  instant: java.time.Instant
  local_date: java.time.LocalDate
  local_time: java.time.LocalTime
  date_time: java.time.LocalDateTime java.time.OffsetDateTime java.time.ZonedDateTime
  uuid: java.util.UUID
  decimal: java.math.BigDecimal

fields:
  string_value: java.lang.String.value java.lang.AbstractStringBuilder.value
  string_coder: java.lang.String.coder java.lang.AbstractStringBuilder.coder
  string_offset: java.lang.String.offset
  string_count: java.lang.String.count java.lang.AbstractStringBuilder.count
  big_endian_flag: jdk.internal.misc.UnsafeConstants.BIG_ENDIAN java.lang.StringUTF16.HI_BYTE_SHIFT
  box_value: >
    java.lang.Boolean.value java.lang.Byte.value java.lang.Character.value java.lang.Short.value java.lang.Integer.value
    java.lang.Long.value java.lang.Float.value java.lang.Double.value java.util.concurrent.atomic.AtomicInteger.value
    java.util.concurrent.atomic.AtomicLong.value java.util.concurrent.atomic.AtomicBoolean.value
  box_cache: >
    java.lang.Byte$ByteCache.cache java.lang.Character$CharacterCache.cache java.lang.Short$ShortCache.cache
    java.lang.Integer$IntegerCache.cache java.lang.Long$LongCache.cache
  # The boxes that the JDK hands to everybody who asks for that value.
  shared_boxes: >
    java.lang.Byte$ByteCache.cache java.lang.Character$CharacterCache.cache java.lang.Short$ShortCache.cache
    java.lang.Integer$IntegerCache.cache java.lang.Long$LongCache.cache java.lang.Boolean.FALSE java.lang.Boolean.TRUE
  enum_name: java.lang.Enum.name
  # Further numbers that a redacted copy keeps.
  structure: >
    java.lang.Enum.ordinal java.lang.Thread.priority java.lang.Thread$FieldHolder.priority jdk.internal.vm.StackChunk.size
    java.util.concurrent.LinkedBlockingQueue.capacity java.util.concurrent.LinkedBlockingDeque.capacity java.nio.Buffer.capacity
  referent: java.lang.ref.Reference.referent
  reference_queue: java.lang.ref.Reference.queue
  no_queue: java.lang.ref.ReferenceQueue.NULL java.lang.ref.ReferenceQueue.NULL_QUEUE

  thread_name: java.lang.Thread.name
  # What a thread inherits or waits on, as opposed to what it is for. A chain takes these only if it has to.
  thread_context: >
    java.lang.Thread.contextClassLoader java.lang.Thread.inheritedAccessControlContext java.lang.Thread.group
    java.lang.Thread.uncaughtExceptionHandler java.lang.Thread.blocker java.lang.Thread.nioBlocker
    java.lang.Thread.parkBlocker
  thread_holder: java.lang.Thread.holder
  thread_daemon: java.lang.Thread.daemon java.lang.Thread$FieldHolder.daemon
  thread_status: java.lang.Thread.threadStatus java.lang.Thread$FieldHolder.threadStatus
  thread_blocker: java.lang.Thread.parkBlocker
  carrier_thread: java.lang.VirtualThread.carrierThread
  thread_locals: java.lang.Thread.threadLocals
  inheritable_thread_locals: java.lang.Thread.inheritableThreadLocals
  thread_local_value: java.lang.ThreadLocal$ThreadLocalMap$Entry.value
  thread_pool: java.util.concurrent.ForkJoinWorkerThread.pool
  pool_queue: java.util.concurrent.ThreadPoolExecutor.workQueue
  pool_state: java.util.concurrent.ThreadPoolExecutor.ctl
  worker_tasks: java.util.concurrent.ThreadPoolExecutor$Worker.completedTasks
  task_period: java.util.concurrent.ScheduledThreadPoolExecutor$ScheduledFutureTask.period java.util.TimerTask.period
  # An object that only passes its calls on, and the field that holds the one that does the work.
  wrapped: >
    java.util.concurrent.Executors$DelegatedExecutorService.e
    java.util.concurrent.Executors$DelegatedScheduledExecutorService.e
    java.util.concurrent.atomic.AtomicReference.value java.util.Optional.value

  class_value_contents: java.lang.ClassValue$Entry.value
  class_value_of_version: java.lang.ClassValue$Version.classValue
  loader_parent: java.lang.ClassLoader.parent
  main_class: sun.launcher.LauncherHelper.appClass
  code_source: java.security.ProtectionDomain.codesource
  code_location: java.security.CodeSource.location
  url_path: java.net.URL.path
  error_message: java.lang.Throwable.detailMessage
  system_properties: java.lang.System.props
  jvm_flags: sun.management.VMManagementImpl.vmArgs
  saved_properties: jdk.internal.misc.VM.savedProps sun.misc.VM.savedProps

  direct_limit: jdk.internal.misc.VM.directMemory sun.misc.VM.directMemory
  direct_reserved: java.nio.Bits.TOTAL_CAPACITY java.nio.Bits.totalCapacity

  date_millis: java.util.Date.fastTime
  seconds: java.time.Instant.seconds java.time.LocalTime.second
  nanos: java.time.Instant.nanos java.time.LocalTime.nano java.sql.Timestamp.nanos
  year: java.time.LocalDate.year
  month: java.time.LocalDate.month
  day: java.time.LocalDate.day
  hour: java.time.LocalTime.hour
  minute: java.time.LocalTime.minute
  date_part: java.time.LocalDateTime.date
  time_part: java.time.LocalDateTime.time
  local_part: java.time.OffsetDateTime.dateTime java.time.ZonedDateTime.dateTime
  offset_part: java.time.OffsetDateTime.offset java.time.ZonedDateTime.offset
  offset_name: java.time.ZoneOffset.id
  uuid_high: java.util.UUID.mostSigBits
  uuid_low: java.util.UUID.leastSigBits
  decimal_digits: java.math.BigDecimal.intCompact
  decimal_scale: java.math.BigDecimal.scale

methods:
  # Where a thread waits for something to do, rather than for a step of what it is doing.
  idle: >
    *Queue.take *Queue.poll *Queue.remove *Deque.take *Deque.takeFirst *Deque.takeLast *Deque.poll *Deque.pollFirst
    *ThreadPoolExecutor.getTask *ForkJoinPool.awaitWork *TimerThread.mainLoop *SelectorImpl.select *ServerSocket.accept
    *ServerSocketChannelImpl.accept java.lang.ref.Reference.waitForReferencePendingList java.lang.ref.Reference.tryHandlePending
  worker_loop: "*.runWorker *.getTask *ForkJoinTask.doExec"
  # Where a thread or a program begins, which says nothing of what it is for.
  thread_entry: "*.run *.runWith *.main"
  main: "*.main"
  # Enlarging an array needs the old one and the new one at once.
  growing: >
    *.copyOf *.grow *.resize *.ensureCapacity *.ensureCapacityInternal *.rehash *.transfer *.expandCapacity
    *.doubleCapacity
  # These make classes and metadata, and never a huge object.
  defining: >
    *.defineClass0 *.defineClass1 *.defineClass2 *.defineAnonymousClass *.findBootstrapClass *.forName0
  linking: >
    java.lang.Class*.* java.lang.invoke.*.* java.lang.reflect.Proxy*.* jdk.internal.reflect.*.* jdk.internal.loader.*.*
    jdk.internal.misc.Unsafe.* jdk.internal.classfile.*.* jdk.internal.org.objectweb.*.* sun.invoke.*.*
  new_array: "*.*Array*"
  # Where direct memory and threads run out.
  reserving_direct: java.nio.Bits.reserveMemory
  starting_thread: java.lang.Thread.start0

words:
  direct_limit_property: sun.nio.MaxDirectMemorySize
  # The launcher's thread takes this name to wait for the others.
  after_main: DestroyJavaVM
  # What an Android dump calls its heaps.
  heap_names: default app zygote image
  # The system properties that say which JVM it was. VisualVM takes the layout of objects from them.
  jvm_properties: >
    java.version java.specification.version java.vendor java.vm.name java.vm.version java.vm.compressedOopsMode
    sun.arch.data.model os.name os.arch sun.nio.MaxDirectMemorySize

errors:
  - {message: Java heap space, area: heap, preallocated: true}
  - {message: GC overhead limit exceeded, area: heap, preallocated: true}
  - {message: Requested array size exceeds VM limit, area: heap, preallocated: true}
  - {message: Metaspace, area: metaspace, preallocated: true}
  - {message: Compressed class space, area: metaspace, preallocated: true}
  - {message: PermGen space, area: metaspace, preallocated: true}
  - {message: Direct buffer memory, area: direct}
  - {message: "Cannot reserve # bytes of direct buffer memory", area: direct}
  - {message: unable to create native thread, area: threads}
  - {message: unable to create new native thread, area: threads}
  - {message: "Unable to allocate # bytes", area: native}
  - {message: Map failed, area: native}

ended:
  # A future that has a result may be kept for that result, as in a cache.
  - {class: java.util.concurrent.FutureTask, when: [state == 2, outcome == null], says: they have completed}
  - {class: java.util.concurrent.FutureTask, when: state == 3, says: they have failed}
  - {class: java.util.concurrent.FutureTask, when: state >= 4, says: they are cancelled}
  - {class: java.util.TimerTask, when: state == 3, says: they are cancelled}
  - class: java.util.concurrent.CompletableFuture
    when: result == java.util.concurrent.CompletableFuture$AltResult
    says: they have failed, or completed with no result

bounds:
  - class: java.util.concurrent.LinkedBlockingQueue java.util.concurrent.LinkedBlockingDeque
    limit: capacity
    setting: capacity
    fix: Give the queue of {owner} a smaller capacity, or make its items smaller.
  - class: java.util.concurrent.ArrayBlockingQueue
    limit: items
    setting: capacity
    fix: Give the queue of {owner} a smaller capacity, or make its items smaller.

native:
  # A slice has no cleaner, and a mapped file has a descriptor.
  - class: java.nio.DirectByteBuffer
    kind: direct
    when: [cleaner != null, java.nio.MappedByteBuffer.fd == null]
    size: java.nio.Buffer.capacity
  - class: java.nio.DirectByteBuffer
    kind: mapped
    when: [cleaner != null, java.nio.MappedByteBuffer.fd != null]
    size: java.nio.Buffer.capacity
  # zlib takes 256 KB and its state to deflate, and a window of 32 KB and its state to inflate.
  - class: java.util.zip.Deflater
    kind: zlib
    when: zsRef/java.util.zip.Deflater$DeflaterZStreamRef.address|java.util.zip.ZStreamRef.address != 0
    bytes: 268000
  - class: java.util.zip.Inflater
    kind: zlib
    when: zsRef/java.util.zip.Inflater$InflaterZStreamRef.address|java.util.zip.ZStreamRef.address != 0
    bytes: 40000

buffers:
  # All up to the limit, since nothing tells whether the data lies before the position or after it.
  - {class: java.nio.ByteBuffer java.nio.CharBuffer, data: hb, offset: offset, end: java.nio.Buffer.limit}
  - {class: java.io.ByteArrayOutputStream java.io.ByteArrayInputStream java.io.CharArrayWriter, data: buf, end: count}
  - {class: java.io.StringWriter, data: buf}
  - {class: java.net.URI, data: string}

work:
  - {class: sun.net.httpserver.ExchangeImpl, kind: request, label: method, text: uri}
  - class: sun.net.httpserver.ServerImpl$Exchange
    kind: request
    label: tx/sun.net.httpserver.ExchangeImpl.method
    text: tx/sun.net.httpserver.ExchangeImpl.uri
