---
# Whose code a package is. Where memory passes through a library, the application's own field further up is the
# one to show. The longest package that matches counts.
name: packages

packages:
  platform: >
    java javax jdk sun com.sun android com.android dalvik libcore kotlin scala
    netscape.javascript org.ietf.jgss org.jcp.xml.dsig.internal org.omg org.w3c.dom org.xml.sax
  library: >
    akka androidx ch.qos.logback clojure com.amazonaws com.carrotsearch.hppc com.codahale com.fasterxml com.github
    com.google.common com.google.gson com.google.inject com.google.protobuf com.hazelcast com.mchange com.mysql
    com.zaxxer gnu.trove groovy io.dropwizard io.github io.grpc io.micrometer io.netty io.prometheus io.quarkus
    io.reactivex io.undertow io.vertx it.unimi.dsi jakarta kotlinx leakcanary net.bytebuddy net.sf okhttp3 okio oracle
    org.agrona org.apache org.codehaus org.eclipse org.ehcache org.glassfish org.gradle org.h2 org.hibernate org.hsqldb
    org.jboss org.jctools org.json org.junit org.mariadb org.mockito org.postgresql org.quartz org.slf4j
    org.springframework org.testng org.yaml reactor software.amazon

classes:
  # Main classes that only start somebody else's code.
  launcher: >
    com.sun.tools.javac.launcher.* jdk.jshell.* com.android.internal.os.* android.app.ActivityThread dalvik.system.*
    org.springframework.boot.loader.* org.apache.catalina.startup.* org.eclipse.jetty.start.* org.jboss.modules.*
    io.quarkus.bootstrap.* org.apache.maven.surefire.* org.codehaus.plexus.classworlds.* org.gradle.launcher.*
    worker.org.gradle.* org.junit.* org.testng.* com.intellij.rt.* org.eclipse.equinox.launcher.* org.apache.karaf.main.*
    org.apache.felix.main.* org.apache.tools.ant.launch.* org.tanukisoftware.wrapper.* org.apache.spark.deploy.*
    org.apache.spark.executor.* clojure.main groovy.ui.GroovyMain org.codehaus.groovy.tools.GroovyStarter
    scala.tools.nsc.MainGenericRunner xsbt.boot.*

words:
  # A library's class whose name ends so is a collection of its own making, which it uses for many things.
  collection_endings: HashMap HashSet HashTable Hashtable TreeMap TreeSet ArrayList LinkedList ArrayDeque
  # What follows one of these in a class's name is made up at run time.
  generated_marks: >
    $$Lambda $$EnhancerBy $$FastClassBy $$SpringCGLIB $HibernateProxy $ByteBuddy $MockitoMock $$_javassist _$$_jvst
    GeneratedMethodAccessor GeneratedConstructorAccessor GeneratedSerializationConstructorAccessor
  # Inside an archive, where an application keeps its own classes.
  class_folders: WEB-INF/classes BOOT-INF/classes
