---
name: spring
requires: org.springframework

causes:
  - at: >
      org.springframework.context.event.AbstractApplicationEventMulticaster$*.applicationListeners
      org.springframework.context.support.AbstractApplicationContext.applicationListeners
    least: 2000
    means: leak
    says: A Spring context keeps each ApplicationListener until it is removed, and has far more than beans would need.
    if_leak: >
      Stop adding each {class} as an ApplicationListener: listen from a singleton, or call `removeApplicationListener` when
      its work is over.
  - at: org.springframework.beans.factory.support.DefaultSingletonBeanRegistry.disposableBeans
    members: org.springframework.beans.factory.support.DisposableBeanAdapter
    least: 20000
    means: unbounded
    says: Spring keeps each singleton or inner bean that has a destroy method until its context is closed.
    if_leak: Stop registering a bean for each piece of work, or call `destroySingleton` for it, or close its context.
  - at: org.springframework.cache.concurrent.ConcurrentMapCache.store
    if_leak: &real_cache >
      Spring's default cache never evicts. Give `@Cacheable` a provider with a bound, such as Caffeine with
      `spring.cache.caffeine.spec=maximumSize=10000,expireAfterWrite=10m`.
    if_overflow: *real_cache
  - at: org.springframework.cache.concurrent.ConcurrentMapCache.store
    least: 1000
    when: org.springframework.cache.concurrent.ConcurrentMapCache.store/java.util.concurrent.ConcurrentHashMap.table != null
    means: unbounded
    says: It is Spring's ConcurrentMapCache, which has neither a bound nor an expiry.
  - members: org.springframework.session.MapSession
    if_leak: &session_store >
      MapSessionRepository drops an expired session only when it is asked for. Give it a map that expires its entries, or
      keep sessions in Redis or a database.
    if_overflow: *session_store
  - members: org.springframework.security.core.session.SessionInformation
    if_leak: Register an `HttpSessionEventPublisher`, or the SessionRegistry never hears that a session has ended.
  - held_by: >
      org.springframework.security.oauth2.server.authorization.InMemoryOAuth2AuthorizationService.authorizations
    if_leak: This store keeps tokens on the heap and is meant for development. Use the JDBC one, and delete expired tokens.
  - frames: org.springframework.jdbc.core.RowMapperResultSetExtractor.extractData
    through: java.util.ArrayList
    in_call: true
    if_overflow: >
      `query` and `queryForList` return all rows at once. Page the query, or stream it with a `RowCallbackHandler` or
      `queryForStream`, and set a fetch size.
  - threads: SimpleAsyncTaskExecutor-
    if_leak: &pool >
      Spring's SimpleAsyncTaskExecutor starts a thread for each task. Give `@Async` a `ThreadPoolTaskExecutor` with a
      bounded queue, and find what these tasks wait for.
    if_overflow: *pool
