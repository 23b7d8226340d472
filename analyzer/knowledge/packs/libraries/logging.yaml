---
# Logback, Log4j 2 and Log4j 1.
name: logging
requires: ch.qos.logback org.apache.logging.log4j org.apache.log4j org.slf4j

fields:
  sized_by_setting: com.lmax.disruptor.RingBufferFields.entries

bounds:
  - class: ch.qos.logback.core.AsyncAppenderBase
    of: ch.qos.logback.core.AsyncAppenderBase.blockingQueue
    limit: queueSize
    setting: queueSize
    fix: Lower the AsyncAppender's `queueSize`, log smaller messages, or find why the appender behind it is slow.
  - class: org.apache.log4j.AsyncAppender
    of: org.apache.log4j.AsyncAppender.buffer
    limit: bufferSize
    setting: BufferSize
    fix: Lower the AsyncAppender's `BufferSize`, log smaller messages, or find why the appender behind it is slow.

causes:
  - at: &loggers >
      ch.qos.logback.classic.LoggerContext.loggerCache ch.qos.logback.classic.Logger.childrenList
      org.apache.logging.log4j.spi.LoggerRegistry.map org.apache.logging.log4j.core.LoggerContext.loggers
      org.apache.logging.log4j.spi.LoggerRegistry.loggerByMessageFactoryByName
      org.apache.logging.log4j.spi.AbstractLoggerAdapter.registry org.apache.log4j.Hierarchy.ht
      org.slf4j.impl.Log4jLoggerFactory.loggerMap
    if_leak: >
      A logger is kept for each name that is asked for, so use no name that contains an id. Use one logger for each class,
      and put the id in the MDC (Log4j's ThreadContext) or in the message.
  - at: *loggers
    least: 20000
    means: leak
    says: A logger is kept for each name that was ever asked for, and {count} is more than a program has classes that log.
  - at: org.slf4j.helpers.BasicMarkerFactory.markerMap org.apache.logging.log4j.MarkerManager.MARKERS
    if_leak: A marker is kept for each name that is asked for. Use a fixed set of markers, and put ids in the MDC or in the message.
  - through: org.apache.logging.log4j.spi.MutableThreadContextStack
    if_leak: >
      Match each `ThreadContext.push` with a `pop()`, or call `ThreadContext.clearAll()` in a `finally` block at the end of
      each task.
  - through: org.apache.logging.log4j.spi.MutableThreadContextStack
    when: org.apache.logging.log4j.spi.MutableThreadContextStack.list >= 200
    means: leak
    says: Log4j's context stack keeps what is pushed until it is popped, and this one is hundreds deep.
  - held_by: org.apache.log4j.NDC.ht
    if_leak: Match each `NDC.push` with a `pop()`, and call `NDC.remove()` in a `finally` block before a thread or task ends.
  - held_by: >
      ch.qos.logback.classic.util.LogbackMDCAdapter.copyOnThreadLocal
      ch.qos.logback.classic.util.LogbackMDCAdapter.readWriteThreadLocalMap org.apache.log4j.MDC.tlm
      org.apache.logging.log4j.spi.DefaultThreadContextMap.localMap org.apache.logging.log4j.spi.DefaultThreadContextMap.localState
      org.apache.logging.log4j.spi.CopyOnWriteSortedArrayThreadContextMap.localMap
      org.apache.logging.log4j.spi.GarbageFreeSortedArrayThreadContextMap.localMap
    if_leak: >
      Use a fixed set of MDC keys, and call `MDC.clear()` (Log4j's `ThreadContext.clearAll()`) in a `finally` block at the end
      of each task.
  - members: org.apache.logging.log4j.core.async.RingBufferLogEvent org.apache.logging.log4j.core.async.AsyncLoggerConfigDisruptor$Log4jEventWrapper
    means: needed
    says: It is the ring buffer of Log4j's asynchronous loggers, whose slots are all allocated at the start.
    if_overflow: >
      Lower `log4j2.asyncLoggerRingBufferSize` (or `log4j2.asyncLoggerConfigRingBufferSize`), which is as many as 262,144
      slots by default, or log smaller messages.
  - at: ch.qos.logback.core.read.ListAppender.list
    least: 1000
    means: leak
    says: Logback's ListAppender keeps every event, and is meant for tests.
    if_leak: Detach the ListAppender, or use a CyclicBufferAppender, which keeps only the last events.
  - held_by: ch.qos.logback.core.BasicStatusManager.statusList ch.qos.logback.core.BasicStatusManager.tailBuffer
    if_leak: &statuses >
      Logback keeps its first and last 150 status messages, with their exceptions and origins. Find the error that recurs
      with `<configuration debug="true">`, and configure Logback once.
    if_overflow: *statuses
  - held_by: ch.qos.logback.core.sift.SiftingAppenderBase.appenderTracker
    if_leak: &sift_less >
      The SiftingAppender keeps an appender for each value of its discriminator. Set `maxAppenderCount` and a shorter
      `timeout`, or log the `FINALIZE_SESSION` marker when a value is done with.
    if_overflow: *sift_less
  - at: >
      org.apache.logging.log4j.core.appender.routing.RoutingAppender.createdAppenders
      org.apache.logging.log4j.core.appender.routing.RoutingAppender.appenders
      org.apache.logging.log4j.core.appender.AbstractManager.MAP
    if_leak: >
      Log4j keeps each appender, with its file and buffer, until it is stopped. Give a RoutingAppender an `IdlePurgePolicy`,
      and call `stop()` on appenders that you create.
