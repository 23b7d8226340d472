---
# ZooKeeper 3.4 to 3.9: the client and the server.
name: zookeeper
requires: org.apache.zookeeper

ended:
  - class: org.apache.zookeeper.ZooKeeper
    when: cnxn/org.apache.zookeeper.ClientCnxn.state == CLOSED
    says: the clients are closed, or their sessions have expired

causes:
  - through: org.apache.zookeeper.ZKWatchManager org.apache.zookeeper.ZooKeeper$ZKWatchManager
    if_leak: >
      Pass the same Watcher to every `getData`, `exists` and `getChildren`, or none, or keep the value and read it again
      when its watch fires. `removeWatches` drops those that have served.
  # One watcher on each of many nodes is how a cache of a tree works.
  - through: org.apache.zookeeper.ZKWatchManager org.apache.zookeeper.ZooKeeper$ZKWatchManager
    least: 1000
    when: java.util.HashSet.map > 100
    means: leak
    says: One node has over 100 watchers, and the client keeps each until that node changes.
  - held_by: org.apache.zookeeper.ClientCnxn$EventThread.waitingEvents
    if_leak: One thread runs all watchers and callbacks of a client. Move slow or blocking work out of them.
    if_overflow: One thread runs all watchers and callbacks of a client. Move slow or blocking work out of them.
  - held_by: org.apache.zookeeper.ClientCnxn.outgoingQueue org.apache.zookeeper.ClientCnxn.pendingQueue
    if_overflow: Limit the asynchronous requests that are under way at once, as with a semaphore that each callback releases.
  - frames: org.apache.zookeeper.ClientCnxn$*Thread.run
    area: threads
    least: 200
    means: leak
    says: Each ZooKeeper client has two threads until it is closed.
    if_leak: Share one ZooKeeper or CuratorFramework, or call `close()` on each that has served.

  - held_by: org.apache.zookeeper.server.DataTree.nodes
    if_leak: Delete the znodes that have served, or create them as ephemeral, container or TTL nodes.
    if_overflow: ZooKeeper keeps its whole tree on the heap. Store less in the znodes, and delete those that have served.
  - held_by: org.apache.zookeeper.server.DataTree.dataWatches org.apache.zookeeper.server.DataTree.childWatches
    if_leak: Have clients call `removeWatches` for paths that will not change or never exist. The server's `wchc` command lists them.
    if_overflow: Watch a subtree with one persistent recursive watch, or set `zookeeper.watchManagerName` to WatchManagerOptimized.
  - held_by: org.apache.zookeeper.server.ZKDatabase.committedLog
    means: needed
    says: The server keeps a fixed number of its latest transactions for its followers.
    if_overflow: Write smaller znodes, or less in one `multi`; the server keeps at least its last 500 transactions.
