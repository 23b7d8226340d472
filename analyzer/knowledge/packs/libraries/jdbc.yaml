---
# Connection pools, drivers and embedded databases.
name: jdbc
requires: com.zaxxer com.mchange com.mysql org.mariadb org.postgresql org.h2 org.hsqldb org.apache.derby org.apache.commons.dbcp org.apache.commons.dbcp2 org.apache.tomcat.dbcp org.apache.tomcat.jdbc

fields:
  current_call: &running >
    org.h2.engine.SessionLocal.currentCommand org.h2.engine.Session.currentCommand
    org.h2.jdbc.JdbcStatement.executingCommand

methods:
  idle: org.apache.derby.impl.services.daemon.BasicDaemon.rest

collections:
  - {class: com.zaxxer.hikari.util.FastList, kind: list, parts: elementData, size: size}

bounds:
  # One class serves all of Derby's caches. That of open files has the same factory as that of pages, and 100 entries.
  - class: org.apache.derby.impl.services.cache.ConcurrentCache
    when: [holderFactory/org.apache.derby.impl.store.raw.data.BaseDataFileFactory.pageCache != null, maxSize != 100]
    limit: maxSize
    setting: derby.storage.pageCacheSize
    fix: Lower `derby.storage.pageCacheSize`. It counts pages, each of which takes 4 to 32 KB.
  - class: org.apache.derby.impl.services.cache.ConcurrentCache
    when: holderFactory/org.apache.derby.impl.sql.conn.GenericLanguageConnectionFactory.singleStatementCache != null
    limit: maxSize
    setting: derby.language.statementCacheSize
    fix: Lower `derby.language.statementCacheSize`, and bind values as parameters so that statements share their text.

causes:
  - at: &statements >
      com.zaxxer.hikari.pool.PoolEntry.openStatements com.zaxxer.hikari.pool.ProxyConnection.openStatements
      com.mchange.v2.c3p0.impl.NewPooledConnection.uncachedActiveStatements
      com.mchange.v2.c3p0.impl.NewPooledConnection.resultSetsForStatements
      org.apache.commons.dbcp.AbandonedTrace.traceList org.apache.commons.dbcp.AbandonedTrace.trace
      org.apache.commons.dbcp2.AbandonedTrace.traceList org.apache.tomcat.dbcp.dbcp2.AbandonedTrace.traceList
      org.apache.tomcat.jdbc.pool.interceptor.StatementFinalizer.statements
      com.mysql.jdbc.ConnectionImpl.openStatements com.mysql.cj.jdbc.ConnectionImpl.openStatements
      org.apache.derby.impl.sql.conn.GenericLanguageConnectionContext.acts
    if_leak: >
      Close each Statement and ResultSet with try-with-resources, and close the Connection after each unit of work so that
      it returns to its pool.
  - at: *statements
    least: 2000
    means: leak
    says: A connection keeps track of each statement until one of the two is closed, and {count} are on the list.
  - at: com.mysql.cj.jdbc.AbandonedConnectionCleanupThread.connectionFinalizerPhantomRefs com.mysql.jdbc.NonRegisteringDriver.connectionPhantomRefs
    if_leak: >
      The driver tracks each connection until it is collected. Open fewer by raising the pool's `maxLifetime`, or set
      `-Dcom.mysql.cj.disableAbandonedConnectionCleanup=true`.
  - held_by: >
      org.h2.jdbc.JdbcPreparedStatement.batchParameters org.h2.jdbc.JdbcStatement.batchCommands
      org.postgresql.jdbc.PgStatement.batchParameters
    if_leak: &run_batches A statement keeps each `addBatch()` until it is run. Call `executeBatch()` after every thousand rows or so.
    if_overflow: *run_batches
  - members: org.postgresql.core.Tuple
    if_overflow: &postgresql_cursor >
      The PostgreSQL driver reads a whole result before it returns a row. Page the query, or stream it: turn auto-commit
      off and call `setFetchSize`.
  - held_by: org.postgresql.jdbc.PgResultSet.rows org.postgresql.jdbc2.AbstractJdbc2ResultSet.rows
    if_leak: &close_results Close each ResultSet and its Statement with try-with-resources.
    if_overflow: *postgresql_cursor
  - members: >
      com.mysql.cj.protocol.a.result.ByteArrayRow com.mysql.cj.protocol.a.result.AbstractBufferRow
      com.mysql.jdbc.ByteArrayRow com.mysql.jdbc.BufferRow
    if_leak: *close_results
    if_overflow: >
      The MySQL driver reads a whole result before it returns a row. Page the query, or stream it with
      `useCursorFetch=true` and `setFetchSize`.
  - held_by: org.mariadb.jdbc.client.result.Result.data org.mariadb.jdbc.internal.com.read.resultset.SelectResultSet.data
    if_leak: *close_results
    if_overflow: The MariaDB driver reads a whole result unless it has a fetch size. Page the query, or stream it with `setFetchSize`.

  - held_by: org.h2.mvstore.MVMap.root
    if_leak: &h2_on_disk >
      These are H2's tables, which a `jdbc:h2:mem:` database keeps whole on the heap. Delete rows that have served, or use a
      `jdbc:h2:file:` URL.
    if_overflow: *h2_on_disk
  - held_by: org.h2.mvstore.MVStore.cache org.h2.mvstore.FileStore.cache org.h2.store.PageStore.cache org.h2.pagestore.PageStore.cache
    means: needed
    says: It is H2's page cache, which `CACHE_SIZE` bounds.
    if_overflow: Lower H2's `CACHE_SIZE`, which is in KB and counts for each open database.
  - held_by: org.h2.engine.Database.userSessions org.h2.util.CloseWatcher.refs
    members: org.h2.engine.SessionLocal org.h2.engine.Session org.h2.util.CloseWatcher
    least: 2000
    means: leak
    says: H2 keeps a session for each connection until it is closed, and {count} are open.
    if_leak: Close each Connection with try-with-resources.
  - held_by: org.h2.command.query.Query.lastResult org.h2.command.dml.Query.lastResult
    if_leak: &h2_results >
      H2 keeps the last result of each query that it has cached. Select fewer rows at once, or put
      `;OPTIMIZE_REUSE_RESULTS=0;QUERY_CACHE_SIZE=0` in the URL.
    if_overflow: *h2_results
  - held_by: *running
    if_overflow: >
      H2 is building the rows or groups of one statement on the heap. Narrow or page the query, or index the columns that
      it groups and sorts by.
  - at: >
      org.h2.engine.SessionLocal.localTempTables org.h2.engine.SessionLocal.localTempTableIndexes
      org.h2.engine.Session.localTempTables org.h2.engine.Session.localTempTableIndexes
    least: 100
    means: leak
    says: H2 keeps a temporary table until it is dropped or its connection closes, and {count} tables or their indexes remain.
    if_leak: Drop each temporary table when it has served, or create it with `ON COMMIT DROP`.

# A statement counts only in its driver's frames, since the application may hold others that are not running.
work:
  - {class: org.h2.command.Command org.h2.command.CommandRemote, kind: sql, frames: org.h2.*.*, text: sql}
  - {class: org.hsqldb.Statement, kind: sql, frames: org.hsqldb.*.*, text: sql}
  - {class: org.apache.derby.impl.jdbc.EmbedStatement, kind: sql, frames: org.apache.derby.*.execute*, text: SQLText}
  - class: org.apache.derby.impl.jdbc.EmbedResultSet
    kind: sql
    frames: org.apache.derby.*.*
    text: stmt/org.apache.derby.impl.jdbc.EmbedStatement.SQLText
  - class: org.postgresql.core.CachedQuery
    kind: sql
    frames: org.postgresql.*.*
    text: query/org.postgresql.core.v3.SimpleQuery.nativeQuery/org.postgresql.core.NativeQuery.nativeSql
  - class: org.mariadb.jdbc.internal.com.read.dao.Results org.mariadb.jdbc.BasePreparedStatement
    kind: sql
    frames: org.mariadb.*.*
    text: sql
  - class: com.mysql.cj.AbstractPreparedQuery com.mysql.cj.ClientPreparedQuery com.mysql.jdbc.PreparedStatement
    kind: sql
    frames: com.mysql.*.*
    text: originalSql
  - class: com.mysql.cj.jdbc.ClientPreparedStatement
    kind: sql
    frames: com.mysql.*.*
    text: >
      com.mysql.cj.jdbc.StatementImpl.query/
      com.mysql.cj.AbstractPreparedQuery.originalSql|com.mysql.cj.ClientPreparedQuery.originalSql
