---
# Where memory is known to accumulate in the JDK's own classes.
name: jdk-causes

causes:
  - held_by: java.io.DeleteOnExitHook.files
    means: leak
    says: The JDK keeps the path of each `deleteOnExit()` until the JVM ends.
    if_leak: Delete each temporary file yourself when it has served, and stop calling `deleteOnExit()`.
  - held_by: java.lang.ApplicationShutdownHooks.hooks
    least: 3
    means: leak
    says: The JDK keeps each shutdown hook, with all that it refers to, until the JVM ends.
    if_leak: >
      Register a shutdown hook once, or call `Runtime.removeShutdownHook` when what added it is closed or undeployed.
  - held_by: java.io.ObjectOutputStream$HandleTable.objs java.io.ObjectInputStream$HandleTable.entries
    least: 100
    means: leak
    says: An object stream keeps every object that has gone through it, until it is reset or closed.
    if_leak: Call `reset()` on the ObjectOutputStream after each message, or use a stream for each.
