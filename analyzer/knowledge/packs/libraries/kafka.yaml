---
# Kafka's Java clients, 0.10 to 4.
name: kafka
requires: org.apache.kafka

causes:
  - held_by: org.apache.kafka.clients.producer.internals.RecordAccumulator.batches
      org.apache.kafka.clients.producer.internals.RecordAccumulator.topicInfoMap
      org.apache.kafka.clients.producer.internals.RecordAccumulator.incomplete
      org.apache.kafka.clients.producer.internals.Sender.inFlightBatches
      org.apache.kafka.clients.producer.internals.BufferPool.free
    means: needed
    says: These are a producer's batches, whose bytes `buffer.memory` limits.
    if_overflow: >
      Lower `buffer.memory`, which each producer may fill, and `batch.size`, which is taken for each partition. Keep
      callbacks small, since they do not count, and see why the brokers do not keep up.
  - held_by: org.apache.kafka.clients.consumer.internals.Fetcher.completedFetches
      org.apache.kafka.clients.consumer.internals.Fetcher.nextInLineFetch
      org.apache.kafka.clients.consumer.internals.Fetcher.nextInLineRecords
      org.apache.kafka.clients.consumer.internals.FetchBuffer.completedFetches
      org.apache.kafka.clients.consumer.internals.FetchBuffer.nextInLineFetch
    means: needed
    says: These are records that a consumer has fetched and `poll()` has yet to return.
    if_overflow: >
      Lower `fetch.max.bytes`, which applies to each broker, and `max.partition.fetch.bytes`, or run fewer consumers in
      this JVM. `max.poll.records` does not limit what is fetched.
  - frames: org.apache.kafka.common.network.NetworkReceive.readFrom*
    through: org.apache.kafka.common.network.NetworkReceive
    if_overflow: >
      Check that `security.protocol` and the port match the broker's listener, since a TLS or HTTP reply is read as a
      huge size. If they do, lower `fetch.max.bytes`.

  - through: org.apache.kafka.common.metrics.Metrics org.apache.kafka.common.metrics.JmxReporter$KafkaMbean
    members: org.apache.kafka.common.metrics.*
    if_leak: >
      Share one KafkaProducer, and call `close()` on each producer, consumer and admin client that has served. A client
      also keeps metrics for each topic that it has used.
  - held_by: com.sun.jmx.mbeanserver.Repository.domainTb
    when: com.sun.jmx.mbeanserver.NamedObject.object/org.apache.kafka.common.metrics.JmxReporter$KafkaMbean.metrics > 0
    if_leak: >
      Each Kafka client registers JMX beans that keep it in memory. Share one KafkaProducer, and call `close()` on each
      producer, consumer and admin client that has served.
  - frames: org.apache.kafka.clients.producer.internals.Sender.run org.apache.kafka.clients.admin.KafkaAdminClient$AdminClientRunnable.run
      org.apache.kafka.clients.consumer.internals.*HeartbeatThread.run org.apache.kafka.clients.consumer.internals.ConsumerNetworkThread.run
    area: threads
    if_leak: Share one KafkaProducer, which is thread-safe, and call `close()` on each producer, consumer and admin client that has served.
  # Connect and Streams have a producer for each task or thread.
  - frames: org.apache.kafka.clients.producer.internals.Sender.run org.apache.kafka.clients.admin.KafkaAdminClient$AdminClientRunnable.run
    area: threads
    least: 300
    means: leak
    says: Each Kafka producer and admin client has a network thread until it is closed.

work:
  - {class: org.apache.kafka.clients.consumer.ConsumerRecord, kind: message, label: topic, text: value}
