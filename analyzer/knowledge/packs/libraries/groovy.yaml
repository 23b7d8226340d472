---
name: groovy
requires: groovy.lang

causes:
  - at: >
      groovy.lang.GroovyClassLoader.classCache groovy.lang.GroovyClassLoader.sourceCache
      org.codehaus.groovy.jsr223.GroovyScriptEngineImpl.classMap
    if_leak: &compile_once >
      Each script text that Groovy evaluates becomes a class. Compile each script once and keep its class, and pass values
      through a `Binding` in place of writing them into the text.
  - through: org.codehaus.groovy.reflection.ClassInfo* org.codehaus.groovy.reflection.GroovyClassValue*
    if_leak: >
      Groovy's ClassInfo keeps the classes of old scripts. Compile each script once, or call `InvokerHelper.removeClass` for
      its class and close its GroovyClassLoader when it has run.
  - members: groovy.lang.GroovyClassLoader groovy.lang.Script
    if_leak: *compile_once
