---
# Where memory is known to accumulate in the JDK's own classes.
name: jdk-causes

causes:
  - held_by: java.io.DeleteOnExitHook.files
    means: leak
    says: The JDK keeps the path of each `deleteOnExit()` until the JVM ends.
    if_leak: Delete each temporary file yourself when it has served, and stop calling `deleteOnExit()`.
  # One hook often leads to the whole application. Hooks are the cause only if they are many, or keep class loaders.
  - held_by: &hooks java.lang.ApplicationShutdownHooks.hooks
    when: java.util.IdentityHashMap.size >= 16
    means: leak
    says: &hooks_stay The JDK keeps each shutdown hook, with all that it refers to, until the JVM ends.
    if_leak: &remove_hooks >
      Register a shutdown hook once, or call `Runtime.removeShutdownHook` when what added it is closed or undeployed.
  - {held_by: *hooks, area: metaspace, least: 3, means: leak, says: *hooks_stay, if_leak: *remove_hooks}
  - {at: *hooks, if_leak: *remove_hooks}
  - held_by: java.io.ObjectOutputStream$HandleTable.objs java.io.ObjectInputStream$HandleTable.entries
    least: 100
    means: leak
    says: An object stream keeps every object that has gone through it, until it is reset or closed.
    if_leak: Call `reset()` on the ObjectOutputStream after each message, or use a stream for each.
  - at: java.lang.ClassLoader.parallelLockMap
    least: 200000
    means: leak
    says: A class loader keeps a lock for each name that it was ever asked for, even if there is no such class.
  - at: java.lang.ClassLoader.parallelLockMap
    if_leak: >
      Stop looking up classes under names that are new each time, as script engines and `Class.forName` on input do, or use
      a loader that you can drop.
  - at: java.lang.ThreadGroup.groups
    members: java.lang.ThreadGroup
    least: 1000
    means: leak
    says: Up to JDK 18, a ThreadGroup stays in its parent until it is destroyed.
    if_leak: Share one ThreadGroup, or call `destroy()` on each when its threads have ended.
  - at: java.lang.ThreadGroup.threads
    if_leak: "End these threads when their work is over: close what started them, or shut their executor down."
  - held_by: java.sql.DriverManager.registeredDrivers
    through: java.lang.ClassLoader
    if_leak: >
      Call `DriverManager.deregisterDriver` for each driver that the application loaded when it stops, or put the driver in
      the server's own library folder.
  - at: java.sql.DriverManager.registeredDrivers
    least: 200
    means: leak
    says: DriverManager keeps each driver that is registered, and has {count}.
    if_leak: Register a driver once, not for each connection, or call `DriverManager.deregisterDriver` for each.
  - at: javax.crypto.JceSecurity.verificationResults
    least: 50
    means: leak
    says: The JDK has kept a result for each of {count} security Provider objects.
    if_leak: Create the Provider once, add it with `Security.addProvider`, and pass its name or that object to `getInstance`.
  - at: java.lang.Throwable.suppressedExceptions
    least: 1000
    means: leak
    says: An exception keeps all that `addSuppressed` gives it, and this one has {count}.
    if_leak: Throw a new exception each time in place of a shared one, or construct the shared one with suppression disabled.
  - held_by: com.sun.jmx.mbeanserver.Repository.domainTb
    members: com.sun.jmx.mbeanserver.NamedObject
    if_leak: Call `unregisterMBean` for each MBean when what it describes is closed, or close the pool or client that registered it.
  - held_by: com.sun.jmx.mbeanserver.Repository.domainTb
    members: com.sun.jmx.mbeanserver.NamedObject
    least: 1000
    means: unbounded
    says: An MBean server keeps each MBean, with all that it refers to, until it is unregistered.
  - held_by: java.util.logging.Logger.handlers java.util.logging.Logger$ConfigurationData.handlers
    members: java.util.logging.Handler
    least: 200
    means: leak
    says: A Logger keeps each Handler until it is removed, and {count} have been added.
    if_leak: Add the Handler once, or call `removeHandler` and `close()` for each when its work is over.
  - members: java.util.concurrent.FutureTask java.util.concurrent.CompletableFuture
    if_leak: Take each future out of {site} when its result has been used. If it is a cache of results, give it a bound.
  - members: java.util.concurrent.FutureTask
    held_by: java.util.concurrent.ExecutorCompletionService.completionQueue
    least: 100
    means: leak
    says: These are {count} tasks that have completed, and whose results nobody has taken.
  - members: java.util.concurrent.FutureTask
    held_by: java.util.concurrent.ExecutorCompletionService.completionQueue
    if_leak: &take_results >
      An ExecutorCompletionService keeps each result until it is taken. Call `take()` or `poll()` for every task, or submit
      to the executor itself.
    if_overflow: *take_results
  - held_by: java.util.concurrent.CompletableFuture.stack
    members: java.util.concurrent.CompletableFuture$Completion
    if_leak: >
      A CompletableFuture keeps each dependent stage until it completes. Do not chain `thenApply`, `whenComplete` or `anyOf`
      to one that lasts, or give each piece of work a future of its own.
  - at: java.util.concurrent.CompletableFuture$UniCompletion.dep
    when: java.util.concurrent.CompletableFuture.stack == java.util.concurrent.CompletableFuture$UniRelay
    least: 10000
    means: leak
    says: Each of these futures waits for the next, as when a loop is written as a recursion through `thenCompose`.
    if_leak: >
      Start the next round from `whenComplete` and complete one future at the very end, in place of returning the next
      round's future from `thenCompose`.
  - held_by: java.util.stream.AbstractTask.localResult
    means: needed
    sure: true
    says: These are the partial results of a parallel stream that is still running.
    if_overflow: >
      Let the stream keep less: add up with a collector such as `counting` or `summingLong` in place of gathering lists, or run
      it on a part of the input at a time.
  # The queue of a Timer or an executor is also held by one action, which is not its cause.
  - held_by: jdk.internal.ref.CleanerImpl.phantomCleanableList jdk.internal.ref.CleanerImpl.activeList
    members: jdk.internal.ref.PhantomCleanable jdk.internal.ref.CleanerImpl$CleanableList$Node
    area: heap
    if_leak: >
      A Cleaner keeps each action until its object is unreachable, so an action that refers to its own object keeps both for
      ever. Make the action an object of a static class, which has only the state to clean.
  - members: java.lang.VirtualThread
    when: java.lang.VirtualThread.cont/jdk.internal.vm.Continuation.done == false
    if_leak: >
      A virtual thread that waits is never collected. Give the wait in {owner} a timeout, or interrupt the thread when its
      work is given up. `jcmd PID Thread.dump_to_file FILE` shows where each waits.
    if_overflow: &fewer_at_once >
      Each virtual thread has its stack and its locals in the heap. Let fewer run at once: take a Semaphore's permit before
      starting each, not inside it.
  - held_by: java.lang.VirtualThread.UNPARKER java.lang.VirtualThread.DELAYED_TASK_SCHEDULERS
    means: needed
    says: These are the timers of virtual threads that sleep or wait with a timeout, and so will go on.
    if_leak: End each virtual thread's loop when its work is over. `jcmd PID Thread.dump_to_file FILE` shows where each waits.
    if_overflow: *fewer_at_once
  - through: java.lang.ClassValue$Entry
    if_leak: >
      A ClassValue keeps its value as long as the class lives. Bound what the value collects, or call `remove` for the class;
      a value that refers to its ClassValue is never freed.
  - at: java.net.InMemoryCookieStore.cookieJar java.net.InMemoryCookieStore.domainIndex java.net.InMemoryCookieStore.uriIndex
    if_leak: >
      The CookieManager keeps the cookies of every site. Use one for each conversation, or `CookiePolicy.ACCEPT_NONE`, or call
      `getCookieStore().removeAll()` now and then.
  - through: sun.net.www.http.KeepAliveCache sun.net.www.http.KeepAliveStreamCleaner
    if_leak: >
      Read each HttpURLConnection's stream to its end and close it, and share one SSLSocketFactory, since connections are
      kept apart for each.
  - held_by: sun.nio.ch.SelectorImpl.keys sun.nio.ch.SelectorImpl.publicKeys sun.nio.ch.EPollSelectorImpl.fdToKey
    members: java.nio.channels.SelectionKey
    if_leak: >
      A Selector keeps each key, with its attachment, until its channel is closed. Close a channel when `read` returns -1 or
      fails, and close those that stay idle.
  - held_by: sun.security.ssl.SSLSessionContextImpl.sessionCache sun.security.ssl.SSLSessionContextImpl.sessionHostPortCache
    if_leak: &fewer_sessions >
      Bound the cache of TLS sessions with `-Djavax.net.ssl.sessionCacheSize=1000` or `setSessionCacheSize`, and share one
      SSLContext.
    if_overflow: *fewer_sessions
  - through: sun.nio.ch.Util$BufferCache
    means: needed
    says: For I/O on a heap buffer, each thread keeps a direct buffer as large as the largest that it has passed.
    if_leak: &cap_buffers Set `-Djdk.nio.maxCachedBufferSize=262144`, or read and write in smaller pieces.
    if_overflow: *cap_buffers
  - area: native
    members_have: java.util.zip.Deflater java.util.zip.Inflater
    if_leak: &end_streams >
      Each Deflater or Inflater takes memory outside the heap until it is ended. Call `end()` in a `finally` block, or close
      the stream that made it.
    if_overflow: *end_streams
  - area: threads
    frames: java.util.TimerThread.mainLoop
    if_leak: Each Timer has a thread. Share one Timer or scheduled executor, or call `cancel()` on each when its work is over.
  - area: threads
    frames: java.util.concurrent.ThreadPoolExecutor.getTask
    if_leak: >
      An executor's threads wait until it is shut down. Share one executor, or call `shutdown()` on each, or close the
      client that owns it.
  - through: >
      com.sun.org.apache.xerces.internal.dom.* org.apache.xerces.dom.* org.dom4j.tree.* org.jdom2.Document org.jdom.Document
    if_overflow: A DOM takes several times the size of its file. Stream the XML with StAX (`XMLStreamReader`) or SAX.
  - at: com.sun.org.apache.xerces.internal.util.SymbolTable.fBuckets org.apache.xerces.util.SymbolTable.fBuckets
    if_leak: >
      An XML parser that is reused keeps every name and namespace that it has read. Make a new parser for each document, or
      after every few hundred.

bounds:
  - class: sun.security.util.MemoryCache
    of: sun.security.ssl.SSLSessionContextImpl.sessionCache sun.security.ssl.SSLSessionContextImpl.sessionHostPortCache
    limit: maxSize
    setting: javax.net.ssl.sessionCacheSize
    fix: Lower `-Djavax.net.ssl.sessionCacheSize`, or call `setSessionCacheSize` on the SSLSessionContext.
