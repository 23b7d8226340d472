---
# Hibernate ORM from 3 on. Its classes moved to other packages in 4.
name: hibernate
requires: org.hibernate

collections:
  - {class: org.hibernate.internal.util.collections.BoundedConcurrentHashMap, kind: map, parts: segments}
  - {class: org.hibernate.internal.util.collections.BoundedConcurrentHashMap$Segment, kind: node, parts: table, back_parts: eviction}
  - {class: org.hibernate.internal.util.collections.BoundedConcurrentHashMap$HashEntry, kind: node, parts: next, keys: key, values: value}
  - class: org.hibernate.internal.util.collections.BoundedConcurrentHashMap$LIRS*
    kind: node
    back_parts: header accessQueue previousInStack nextInStack previousInQueue nextInQueue

causes:
  # One long transaction and a session that is never closed look alike here, so the other evidence decides.
  - through: org.hibernate.engine.StatefulPersistenceContext org.hibernate.engine.internal.StatefulPersistenceContext
    if_leak: >
      A Hibernate Session keeps every entity that it has loaded or saved. Open a new Session (or EntityManager) for each
      unit of work and close it, or call `clear()` after each.
    if_overflow: >
      A Hibernate Session keeps every entity that it has loaded or saved. Work in pages and call `flush()` and `clear()`
      after each, or use a StatelessSession.
  - through: org.hibernate.engine.ActionQueue org.hibernate.engine.spi.ActionQueue
    if_leak: &flush >
      Hibernate keeps each change until the Session is flushed, and some until the transaction ends. Call `flush()` and
      `clear()` after every few hundred entities, and commit in batches.
    if_overflow: *flush
  - through: >
      org.hibernate.engine.query.QueryPlanCache org.hibernate.engine.query.spi.QueryPlanCache
      org.hibernate.query.internal.QueryInterpretationCacheStandardImpl
    if_leak: &fewer_plans >
      Hibernate keeps a plan for each distinct query text. Bind values as parameters, set
      `hibernate.query.in_clause_parameter_padding=true` for IN lists, or lower `hibernate.query.plan_cache_max_size`.
    if_overflow: *fewer_plans
  - through: org.hibernate.internal.util.collections.BoundedConcurrentHashMap
    held_by: >
      org.hibernate.engine.query.spi.QueryPlanCache.queryPlanCache
      org.hibernate.query.internal.QueryInterpretationCacheStandardImpl.queryPlanCache
      org.hibernate.query.internal.QueryInterpretationCacheStandardImpl.hqlInterpretationCache
    means: needed
    says: It is Hibernate's cache of query plans, which `hibernate.query.plan_cache_max_size` bounds.
  - at: >
      org.hibernate.stat.StatisticsImpl.queryStatistics org.hibernate.stat.ConcurrentStatisticsImpl.queryStatistics
      org.hibernate.stat.internal.ConcurrentStatisticsImpl.queryStatistics
    least: 10000
    means: leak
    says: Hibernate keeps statistics for each distinct query text, and there are {count}.
    if_leak: Bind values as parameters so that queries share their text, or set `hibernate.generate_statistics=false`.
  - held_by: org.hibernate.stat.internal.StatisticsImpl.queryStatsMap
    if_leak: &fewer_statistics >
      Bind values as parameters so that queries share their text, and lower `hibernate.statistics.query_max_size` or set
      `hibernate.generate_statistics=false`.
    if_overflow: *fewer_statistics
  - held_by: org.hibernate.internal.SessionFactoryRegistry.sessionFactoryMap org.hibernate.impl.SessionFactoryObjectFactory.INSTANCES
    members: org.hibernate.internal.SessionFactoryImpl org.hibernate.impl.SessionFactoryImpl
    least: 50
    means: unbounded
    says: Hibernate keeps each SessionFactory until it is closed, and {count} are open.
    if_leak: Build the SessionFactory (or EntityManagerFactory) once and share it, or close each one.
