---
name: jackson
requires: com.fasterxml.jackson.databind tools.jackson.databind

causes:
  - through: com.fasterxml.jackson.databind.node.ContainerNode tools.jackson.databind.node.ContainerNode
    if_overflow: >
      A tree of JsonNodes takes several times the size of its text. Stream the input with a `JsonParser` or `readValues`,
      one element at a time, and limit the size that you accept.
  - members: com.fasterxml.jackson.databind.ObjectMapper tools.jackson.databind.ObjectMapper
    if_leak: &one_mapper Each ObjectMapper has caches of its own. Create one and share it; it is thread-safe once configured.
    if_overflow: *one_mapper
  - at: >
      com.fasterxml.jackson.databind.DeserializationConfig._problemHandlers
      com.fasterxml.jackson.databind.cfg.SerializerFactoryConfig._additionalSerializers
      com.fasterxml.jackson.databind.cfg.SerializerFactoryConfig._additionalKeySerializers
      com.fasterxml.jackson.databind.cfg.SerializerFactoryConfig._modifiers
      com.fasterxml.jackson.databind.cfg.DeserializerFactoryConfig._additionalDeserializers
      com.fasterxml.jackson.databind.cfg.DeserializerFactoryConfig._additionalKeyDeserializers
      com.fasterxml.jackson.databind.cfg.DeserializerFactoryConfig._modifiers
      com.fasterxml.jackson.databind.introspect.AnnotationIntrospectorPair._secondary
    least: 500
    means: leak
    says: An ObjectMapper keeps each module and handler that it is given, and this one has been given hundreds or more.
    if_leak: >
      Call `registerModule` and `addHandler` once, where the mapper is created. For one call's settings, use an ObjectReader
      or ObjectWriter.
