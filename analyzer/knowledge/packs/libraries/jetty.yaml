---
# Jetty 9 to 12, and its HTTP client.
name: jetty
requires: org.eclipse.jetty

classes:
  pool: org.eclipse.jetty.util.thread.QueuedThreadPool
  blocking_queue: org.eclipse.jetty.util.BlockingArrayQueue

fields:
  thread_pool: org.eclipse.jetty.util.thread.QueuedThreadPool$*.this$0
  pool_queue: org.eclipse.jetty.util.thread.QueuedThreadPool._jobs

methods:
  idle: >
    org.eclipse.jetty.util.thread.QueuedThreadPool*.idleJobPoll org.eclipse.jetty.util.thread.ReservedThreadExecutor$*.reservedWait
    org.eclipse.jetty.util.thread.ReservedThreadExecutor$*.waitForTask
  worker_loop: org.eclipse.jetty.util.thread.QueuedThreadPool$*.run org.eclipse.jetty.util.thread.QueuedThreadPool.runJob

collections:
  - {class: org.eclipse.jetty.util.BlockingArrayQueue, kind: queue, parts: _elements, slots: hashed}

ended:
  # The state is a number in Jetty 9.
  - class: org.eclipse.jetty.webapp.WebAppClassLoader
    when: _context/org.eclipse.jetty.util.component.AbstractLifeCycle._state == 0
    says: their web application has stopped
  - class: org.eclipse.jetty.webapp.WebAppClassLoader org.eclipse.jetty.ee8.webapp.WebAppClassLoader
      org.eclipse.jetty.ee9.webapp.WebAppClassLoader org.eclipse.jetty.ee10.webapp.WebAppClassLoader
      org.eclipse.jetty.ee.webapp.WebAppClassLoader
    when: _context/org.eclipse.jetty.util.component.AbstractLifeCycle._state == STOPPED
    says: their web application has stopped
  - class: org.eclipse.jetty.server.session.Session org.eclipse.jetty.session.ManagedSession
    when: _state == INVALID
    says: the sessions have expired or were invalidated
    fix: Take each session out of {owner} in `HttpSessionListener.sessionDestroyed`, or keep only its id.

causes:
  - held_by: java.lang.Thread.threadLocals
    area: metaspace
    if_leak: >
      Call `remove()` on {thread_local} in a `finally` block at the end of each request. Jetty's threads outlive a
      web application, and one value keeps the whole loader of its class.

  - members: org.eclipse.jetty.server.session.Session org.eclipse.jetty.session.ManagedSession
      org.eclipse.jetty.server.session.AbstractSession
    held_by: org.eclipse.jetty.server.session.DefaultSessionCache._sessions org.eclipse.jetty.session.DefaultSessionCache._sessions
      org.eclipse.jetty.server.session.HashSessionManager._sessions
    if_leak: >
      Set a session timeout of minutes with `setMaxInactiveInterval` on the SessionHandler, or `<session-timeout>` in
      web.xml; embedded Jetty has none by default. Create a session only for a request that needs one.
    if_overflow: >
      Shorten the session timeout, keep less in each session, or move idle ones to a SessionDataStore with the cache's
      `setEvictionPolicy`. Create none for clients that keep no cookies: `getSession(false)`.
  - members: org.eclipse.jetty.server.session.Session org.eclipse.jetty.session.ManagedSession
    through: org.eclipse.jetty.server.session.DefaultSessionCache org.eclipse.jetty.session.DefaultSessionCache
    when:
      - org.eclipse.jetty.se*._sessionData/org.eclipse.jetty.se*._maxInactiveMs > 0
      - org.eclipse.jetty.se*._sessionData/org.eclipse.jetty.se*._maxInactiveMs < 86400000
    means: needed
    says: These sessions have a timeout of less than a day, after which Jetty drops the idle ones.
  - members: org.eclipse.jetty.server.session.Session org.eclipse.jetty.session.ManagedSession
    through: org.eclipse.jetty.server.session.DefaultSessionCache org.eclipse.jetty.session.DefaultSessionCache
    least: 500
    when:
      - org.eclipse.jetty.se*._sessionData/org.eclipse.jetty.se*._maxInactiveMs <= 0
      - org.eclipse.jetty.se*._evictionPolicy < 0
    means: leak
    says: These sessions have no timeout, so Jetty keeps each until it is invalidated.
  - members: org.eclipse.jetty.server.session.Session org.eclipse.jetty.session.ManagedSession
    through: org.eclipse.jetty.server.session.DefaultSessionCache org.eclipse.jetty.session.DefaultSessionCache
    least: 500
    when:
      - org.eclipse.jetty.se*._sessionData/org.eclipse.jetty.se*._maxInactiveMs <= 0
      - org.eclipse.jetty.se*._evictionPolicy < 0
      - org.eclipse.jetty.se*._newSession == true
    means: leak
    sure: true
    says: These sessions have no timeout, and no second request has come for most of them.

  - through: org.eclipse.jetty.io.ArrayByteBufferPool org.eclipse.jetty.io.MappedByteBufferPool
      org.eclipse.jetty.io.ArrayRetainableByteBufferPool
    if_leak: Give Jetty's ByteBufferPool a `maxHeapMemory` and a `maxDirectMemory`, and share one pool among connectors and clients.
    if_overflow: Lower `maxHeapMemory` and `maxDirectMemory` of Jetty's ByteBufferPool, which keeps released buffers for reuse.
  - held_by: org.eclipse.jetty.server.CachedContentFactory._cache org.eclipse.jetty.server.ResourceCache._cache
      org.eclipse.jetty.http.content.CachingHttpContentFactory._cache
    means: needed
    says: This is Jetty's cache of static files, which evicts at its limits.
    if_overflow: Lower `maxCacheSize` and `maxCachedFiles` of the DefaultServlet.
  - held_by: org.eclipse.jetty.websocket.common.io.FrameFlusher.queue org.eclipse.jetty.websocket.core.internal.FrameFlusher.queue
    if_leak: Frames wait here for a slow peer. Set `maxOutgoingFrames`, or send the next only when the last one's callback has run.
    if_overflow: Frames wait here for a slow peer. Set `maxOutgoingFrames`, or send the next only when the last one's callback has run.
  - held_by: org.eclipse.jetty.util.thread.QueuedThreadPool._jobs
    if_overflow: Requests arrive faster than Jetty's threads finish them. Admit fewer at once, with a QoSHandler, QoSFilter or ConnectionLimit.

  - frames: org.eclipse.jetty.util.thread.QueuedThreadPool*.idleJobPoll org.eclipse.jetty.io.ManagedSelector.select
    area: threads
    if_leak: Each Jetty HttpClient, WebSocketClient and Server has its own threads. Share one, or call `stop()` on each that has served.
  - held_by: org.eclipse.jetty.client.HttpClient.destinations
    members: org.eclipse.jetty.client.HttpDestination org.eclipse.jetty.client.transport.HttpDestination
    if_leak: >
      The client keeps a destination for each host, port and tag. Call `setDestinationIdleTimeout` on it, or in older
      releases `setRemoveIdleDestinations(true)`.
  - held_by: org.eclipse.jetty.client.HttpDestination.exchanges org.eclipse.jetty.client.transport.HttpDestination.exchanges
    means: needed
    says: These requests wait for a connection, and `maxRequestsQueuedPerDestination` limits them.
    if_overflow: Lower `maxRequestsQueuedPerDestination`, and give each request a `timeout`.

work:
  - class: org.eclipse.jetty.server.HttpChannel
    kind: request
    label: _request/org.eclipse.jetty.server.Request._metaData/org.eclipse.jetty.http.MetaData$Request._method
    text: >
      _request/org.eclipse.jetty.server.Request._metaData/org.eclipse.jetty.http.MetaData$Request._uri/
      org.eclipse.jetty.http.HttpURI._path|org.eclipse.jetty.http.HttpURI$Immutable._path
    query: >
      _request/org.eclipse.jetty.server.Request._metaData/org.eclipse.jetty.http.MetaData$Request._uri/
      org.eclipse.jetty.http.HttpURI._query|org.eclipse.jetty.http.HttpURI$Immutable._query
  # Jetty 12
  - class: org.eclipse.jetty.server.internal.HttpChannelState$ChannelRequest
    kind: request
    label: _metaData/org.eclipse.jetty.http.MetaData$Request._method
    text: _metaData/org.eclipse.jetty.http.MetaData$Request._uri/org.eclipse.jetty.http.HttpURI$Immutable._path
    query: _metaData/org.eclipse.jetty.http.MetaData$Request._uri/org.eclipse.jetty.http.HttpURI$Immutable._query
