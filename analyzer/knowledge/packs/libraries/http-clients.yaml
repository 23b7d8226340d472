---
# Apache HttpClient 4 and 5, OkHttp 3 to 5, and the JDK's HttpClient. Jetty's is in its own pack.
name: http-clients
requires: org.apache.http org.apache.hc okhttp3 jdk.internal.net.http

methods:
  idle: >
    org.apache.http.impl.client.IdleConnectionEvictor$*.run org.apache.hc.client5.http.impl.IdleConnectionEvictor.lambda*
    org.apache.hc.client5.http.impl.IdleConnectionEvictor$*.run okhttp3.*ConnectionPool.lambda* okhttp3.ConnectionPool$*.run
    okhttp3.internal.concurrent.TaskRunner.awaitTaskToRun

causes:
  - frames: org.apache.http.impl.client.IdleConnectionEvictor*.* org.apache.hc.client5.http.impl.IdleConnectionEvictor*.*
    area: threads
    means: leak
    says: Each HttpClient that evicts idle or expired connections has such a thread until it is closed.
    if_leak: Build one CloseableHttpClient and share it, or call `close()` on each that has served.
  - frames: org.apache.http.impl.nio.reactor.Abstract*IOReactor.execute org.apache.hc.core5.reactor.AbstractSingleCoreIOReactor.execute
    area: threads
    if_leak: Each asynchronous HttpClient has a thread for each processor. Share one client, or call `close()` on each that has served.
  - held_by: org.apache.http.pool.AbstractConnPool.leased org.apache.http.pool.RouteSpecificPool.leased
      org.apache.hc.core5.pool.StrictConnPool.leased org.apache.hc.core5.pool.StrictConnPool$PerRoutePool.leased
      org.apache.hc.core5.pool.LaxConnPool$PerRoutePool.leased
    if_leak: Close each response in try-with-resources, whatever its status, or use a response handler. Until then its connection stays leased.
    if_overflow: Lower the pool's `maxConnTotal`, and close each response as soon as it is read.
  - held_by: org.apache.http.nio.pool.AbstractNIOConnPool.leasingRequests org.apache.hc.core5.pool.StrictConnPool.pendingRequests
      org.apache.hc.core5.pool.LaxConnPool$PerRoutePool.pending
    if_leak: Requests wait here for a connection, without a limit. Set `connectionRequestTimeout`, and limit those under way with a semaphore.
    if_overflow: Requests wait here for a connection, without a limit. Set `connectionRequestTimeout`, and limit those under way with a semaphore.
  - held_by: org.apache.http.impl.client.BasicCookieStore.cookies org.apache.hc.client5.http.cookie.BasicCookieStore.cookies
    least: 2000
    means: leak
    says: The client's cookie store has no limit, and keeps each cookie of each host until it expires.
    if_leak: Call `disableCookieManagement()` on the client's builder, or give each conversation its own CookieStore in an HttpClientContext.

  - held_by: okhttp3.Dispatcher.readyAsyncCalls
    if_leak: "`enqueue()` has no limit. Limit the calls under way with a semaphore, and set a `callTimeout`."
    if_overflow: "`enqueue()` has no limit. Limit the calls under way with a semaphore, or raise the Dispatcher's `maxRequestsPerHost`."
  - members: okhttp3.internal.connection.RealConnection okhttp3.internal.concurrent.TaskQueue
    if_leak: Share one OkHttpClient, with `newBuilder()` for variants, and close each Response.
  - frames: okhttp3.*ConnectionPool*.* okhttp3.internal.http2.Http2Connection$ReaderRunnable.*
    area: threads
    if_leak: Each OkHttpClient has its own pool of connections, with their threads. Share one, with `newBuilder()` for variants.

  - frames: jdk.internal.net.http.HttpClientImpl$SelectorManager.run
    area: threads
    means: leak
    says: Each java.net.http.HttpClient has a selector thread until it is closed or collected.
    if_leak: Build one HttpClient and share it. From JDK 21 on, you can also call `close()` on each that has served.
  - held_by: java.net.InMemoryCookieStore.cookieJar java.net.InMemoryCookieStore.domainIndex java.net.InMemoryCookieStore.uriIndex
    if_leak: Give the client no CookieManager, or one for each conversation. Its store has no limit.
