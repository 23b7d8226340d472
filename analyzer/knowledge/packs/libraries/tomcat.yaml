---
# Tomcat 7 to 11.
name: tomcat
requires: org.apache.catalina org.apache.tomcat

# Later releases have a copy of the JDK's executor, in place of a subclass.
classes:
  pool: org.apache.tomcat.util.threads.ThreadPoolExecutor
  pool_worker: org.apache.tomcat.util.threads.ThreadPoolExecutor$Worker

fields:
  pool_queue: org.apache.tomcat.util.threads.ThreadPoolExecutor.workQueue
  pool_state: org.apache.tomcat.util.threads.ThreadPoolExecutor.ctl
  worker_tasks: org.apache.tomcat.util.threads.ThreadPoolExecutor$Worker.completedTasks
  sized_by_setting: >
    org.apache.coyote.http11.Http11InputBuffer.byteBuffer org.apache.coyote.http11.Http11OutputBuffer.headerBuffer
    org.apache.tomcat.util.net.SocketBufferHandler.readBuffer org.apache.tomcat.util.net.SocketBufferHandler.writeBuffer
    org.apache.tomcat.websocket.WsFrameBase.messageBufferText org.apache.tomcat.websocket.WsFrameBase.messageBufferBinary
    org.apache.jasper.runtime.BodyContentImpl.cb

methods:
  idle: org.apache.catalina.core.StandardServer.await

collections:
  - {class: org.apache.tomcat.util.collections.SynchronizedStack, kind: list, parts: stack}

ended:
  - {class: org.apache.catalina.loader.WebappClassLoader*, when: started == false, says: their web application has stopped}
  - {class: org.apache.catalina.loader.WebappClassLoaderBase, when: state == STOPPED, says: their web application has stopped}
  - {class: org.apache.catalina.loader.WebappClassLoaderBase, when: state == DESTROYED, says: their web application has stopped}
  - class: org.apache.catalina.session.StandardSession
    when: isValid == false
    says: the sessions have expired or were invalidated
    fix: Take each session out of {owner} in `HttpSessionListener.sessionDestroyed`, or keep only its id.
  - class: org.apache.catalina.session.StandardSessionFacade
    when: session/org.apache.catalina.session.StandardSession.isValid == false
    says: the sessions have expired or were invalidated
    fix: Take each session out of {owner} in `HttpSessionListener.sessionDestroyed`, or keep only its id.
  - class: org.apache.tomcat.websocket.WsSession
    when: state == CLOSED
    says: the WebSocket sessions are closed
    fix: Take each session out of {owner} in `@OnClose` and in `@OnError`.
  - class: org.apache.tomcat.websocket.WsSession
    when: state/java.util.concurrent.atomic.AtomicReference.value == CLOSED
    says: the WebSocket sessions are closed
    fix: Take each session out of {owner} in `@OnClose` and in `@OnError`.

bounds:
  - class: org.apache.catalina.webresources.Cache
    of: resourceCache
    limit: maxSize
    used: size
    setting: cacheMaxSize in bytes
    fix: Lower `cacheMaxSize` on the context's `<Resources>`. It is given in kilobytes, and each web application has its own.

causes:
  - held_by: java.lang.Thread.threadLocals
    area: metaspace
    if_leak: >
      Call `remove()` on {thread_local} in a `finally` block at the end of each request. Tomcat's threads outlive a
      web application, and one value keeps the whole loader of its class.
  - held_by: java.lang.Thread.contextClassLoader java.lang.Thread.inheritedAccessControlContext
    when: org.apache.catalina.loader.WebappClassLoaderBase.state != STARTED
    if_leak: >
      Stop the threads, timers and executors that the web application starts, in
      `ServletContextListener.contextDestroyed`. Tomcat's log names them when it undeploys.

  - held_by: org.apache.catalina.session.ManagerBase.sessions
    members: org.apache.catalina.session.StandardSession
    if_leak: >
      Set a session timeout of minutes (`<session-timeout>` in web.xml, or `server.servlet.session.timeout`), and create
      a session only for a request that needs one.
    if_overflow: >
      Shorten the session timeout, keep less in each session, or limit them with `maxActiveSessions` on the `<Manager>`.
      Create none for clients that keep no cookies: `getSession(false)`, and `session="false"` in a JSP.
  - held_by: org.apache.catalina.session.ManagerBase.sessions
    members: org.apache.catalina.session.StandardSession
    when:
      - org.apache.catalina.session.StandardSession.maxInactiveInterval > 0
      - org.apache.catalina.session.StandardSession.maxInactiveInterval < 86400
    means: needed
    says: These sessions have a timeout of less than a day, after which Tomcat drops the idle ones.
  - held_by: org.apache.catalina.session.ManagerBase.sessions
    members: org.apache.catalina.session.StandardSession
    least: 500
    when: org.apache.catalina.session.StandardSession.maxInactiveInterval <= 0
    means: leak
    says: These sessions have no timeout, so Tomcat keeps each until it is invalidated.
  - held_by: org.apache.catalina.session.ManagerBase.sessions
    members: org.apache.catalina.session.StandardSession
    least: 5000
    when: org.apache.catalina.session.StandardSession.maxInactiveInterval <= 0
    means: leak
    sure: true
    says: These sessions have no timeout, so Tomcat keeps each until it is invalidated.

  - through: org.apache.coyote.http11.Http11InputBuffer org.apache.coyote.http11.Http11OutputBuffer
    if_overflow: >
      Each request in progress has its own buffers. Lower `maxHttpHeaderSize` if it was raised, or else `maxThreads`
      and `processorCache`, on the connector.
  - held_by: org.apache.coyote.http11.Http11InputBuffer.byteBuffer org.apache.coyote.http11.Http11OutputBuffer.headerBuffer
    when: java.nio.Buffer.capacity > 131072
    means: needed
    sure: true
    says: Tomcat allocates `maxHttpHeaderSize` in full for each request and each response, and it is far above the default of 8 KB.
    if_overflow: >
      Set `maxHttpHeaderSize` on the connector back to kilobytes, such as 16384 (in Spring Boot,
      `server.max-http-request-header-size` or `server.max-http-header-size`). It has no bearing on the size of a body.
  - held_by: org.apache.tomcat.util.net.SocketBufferHandler.readBuffer org.apache.tomcat.util.net.SocketBufferHandler.writeBuffer
    means: needed
    says: Tomcat has two buffers for each connection, and keeps some for reuse.
    if_overflow: >
      Lower `socket.appReadBufSize` and `socket.appWriteBufSize` (8 KB by default) on the connector, or `maxConnections`
      and `socket.bufferPool`.
  - held_by: org.apache.tomcat.websocket.WsFrameBase.messageBufferText org.apache.tomcat.websocket.WsFrameBase.messageBufferBinary
    when: [java.nio.Buffer.capacity > 65536, org.apache.tomcat.websocket.WsFrameBase.open == true]
    means: needed
    says: Tomcat allocates the largest message that is allowed for each WebSocket session, and that is far above the default of 8 KB.
    if_overflow: >
      Lower `maxTextMessageBufferSize` and `maxBinaryMessageBufferSize` (or `maxMessageSize` of `@OnMessage`), and take
      large messages in parts with a `MessageHandler.Partial`.
  - held_by: org.apache.tomcat.websocket.WsWebSocketContainer.sessions org.apache.tomcat.websocket.WsWebSocketContainer.endpointSessionMap
    members: org.apache.tomcat.websocket.WsSession
    if_leak: Close each WebSocket session that has served, and set `maxIdleTimeout` so that those of vanished peers end.
  - held_by: org.apache.jasper.runtime.BodyContentImpl.cb
    means: needed
    says: Jasper reuses the buffers for the bodies of JSP tags, and each stays as large as the largest body it has held.
    if_overflow: >
      Set `limitBodyContentBuffer` to true on the JSP servlet (before Tomcat 10,
      `-Dorg.apache.jasper.runtime.BodyContentImpl.LIMIT_BUFFER=true`), and keep large output out of tag bodies.
  - held_by: org.apache.coyote.AbstractProtocol.waitingProcessors
    if_leak: Call `complete()` on each AsyncContext on every path, errors included, and give it a timeout above 0.
  - held_by: com.sun.jmx.mbeanserver.Repository.domainTb
    when: >-
      com.sun.jmx.mbeanserver.NamedObject.object/org.apache.tomcat.util.modeler.BaseModelMBean.resource ==
      org.apache.coyote.RequestInfo
    if_leak: >
      Tomcat has an MBean for each request that is open, with its buffers. Call `complete()` on each AsyncContext on every path,
      errors included, and give it a timeout above 0.
    if_overflow: Tomcat has an MBean for each request that is open, with its buffers. Lower the connector's `maxConnections`.

buffers:
  - class: org.apache.tomcat.util.buf.ByteChunk org.apache.tomcat.util.buf.CharChunk
    data: buff
    start: start|org.apache.tomcat.util.buf.AbstractChunk.start
    end: end|org.apache.tomcat.util.buf.AbstractChunk.end
  - {class: org.apache.tomcat.util.buf.MessageBytes, when: type == 1, data: strValue}
  - {class: org.apache.tomcat.util.buf.MessageBytes, when: type == 2, data: byteC}
  - {class: org.apache.tomcat.util.buf.MessageBytes, when: type == 3, data: charC}

work:
  - {class: org.apache.coyote.Request, kind: request, label: methodMB|method, text: uriMB, query: queryMB}
