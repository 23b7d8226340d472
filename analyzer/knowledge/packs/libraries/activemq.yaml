---
# ActiveMQ Classic 5 and 6: the broker and its client.
name: activemq
requires: org.apache.activemq

collections:
  - {class: org.apache.activemq.broker.region.cursors.OrderedPendingList, kind: map, parts: map, back_parts: root tail}

ended:
  - class: org.apache.activemq.ActiveMQConnection org.apache.activemq.ActiveMQSession
    when: closed == true
    says: they are closed

causes:
  - through: org.apache.activemq.broker.region.Queue org.apache.activemq.store.memory.MemoryMessageStore
    if_leak: >
      Consume or purge the destination (ActiveMQ.DLQ too), or send with a time to live. Turn on `producerFlowControl`
      with a `memoryLimit` that fits the heap.
    if_overflow: >
      Turn on `producerFlowControl`, with a `memoryLimit` and a `memoryUsage` that fit the heap, or send persistent
      messages to a broker with a store on disk.
  # The chain passes either the queue or only its store. In a store, each message knows its queue.
  - through: org.apache.activemq.broker.region.Queue
    when: org.apache.activemq.broker.region.Queue.consumers > 0
    means: needed
    says: The queue has a consumer, so these messages are a backlog.
  - held_by: org.apache.activemq.store.memory.MemoryMessageStore.messageTable
    when: org.apache.activemq.command.Message.regionDestination/org.apache.activemq.broker.region.Queue.consumers > 0
    means: needed
    says: The queue has a consumer, so these messages are a backlog.
  - through: org.apache.activemq.broker.region.Queue
    least: 2000
    when: org.apache.activemq.broker.region.Queue.consumers == 0
    means: leak
    says: The queue has no consumer.
  - held_by: org.apache.activemq.store.memory.MemoryMessageStore.messageTable
    least: 2000
    when: org.apache.activemq.command.Message.regionDestination/org.apache.activemq.broker.region.Queue.consumers == 0
    means: leak
    says: The queue has no consumer.

  - through: org.apache.activemq.store.memory.MemoryTopicSub org.apache.activemq.broker.region.DurableTopicSubscription
    if_leak: >
      Remove the durable subscription that nobody reads, with `Session.unsubscribe`. Set `offlineDurableSubscriberTimeout`
      on the broker, or send with a time to live.
    if_overflow: Let the durable subscriber catch up, or keep its messages in a store on disk, such as KahaDB.
  - held_by: org.apache.activemq.store.memory.MemoryTopicSub.map
    least: 2000
    when: org.apache.activemq.store.memory.MemoryTopicSub.lastBatch == null
    means: leak
    says: The broker keeps each of these messages until a durable subscriber acknowledges it, even one that never comes back.
  - held_by: org.apache.activemq.broker.region.PrefetchSubscription.pending
    least: 2000
    when: org.apache.activemq.broker.region.DurableTopicSubscription.active == false
    means: leak
    sure: true
    says: The durable subscription is offline, and the broker keeps the topic's messages for it.
  - held_by: org.apache.activemq.broker.region.TopicSubscription.matched
    if_leak: Give the topic a `pendingMessageLimitStrategy` or a `slowConsumerStrategy`, so that a slow subscriber's messages are dropped.
    if_overflow: Give the topic a `pendingMessageLimitStrategy`, or turn on `producerFlowControl` with a `memoryLimit` that fits the heap.
  - members: org.apache.activemq.broker.region.BaseDestination
    if_leak: Delete destinations that have served, temporary ones too, or set `gcInactiveDestinations` and `schedulePeriodForDestinationPurge`.

  - held_by: org.apache.activemq.ActiveMQConnection.sessions org.apache.activemq.ActiveMQConnection.dispatchers
      org.apache.activemq.ActiveMQSession.producers org.apache.activemq.ActiveMQSession.consumers
    members: org.apache.activemq.ActiveMQSession org.apache.activemq.ActiveMQMessageProducer org.apache.activemq.ActiveMQMessageConsumer
    least: 2000
    means: leak
    says: A connection keeps each session, and a session each producer and consumer, until it is closed.
    if_leak: Close each JMS Session, MessageProducer and MessageConsumer in a `finally` block, or reuse them.
  - held_by: org.apache.activemq.ActiveMQMessageConsumer.deliveredMessages
    if_leak: Call `acknowledge()` or `commit()`; the consumer keeps each message that it has delivered until then.
    if_overflow: Call `acknowledge()` or `commit()` after fewer messages.
  - held_by: org.apache.activemq.ActiveMQMessageConsumer.unconsumedMessages
    if_overflow: Lower the consumer's prefetch, as with `jms.prefetchPolicy.all=10` in the broker's URL.
  - frames: org.apache.activemq.transport.tcp.TcpTransport.run
    area: threads
    if_leak: Each JMS Connection has a thread at both ends. Close each one, or share them through a PooledConnectionFactory.

buffers:
  - {class: org.apache.activemq.util.ByteSequence, data: data, offset: offset, end: length}
  # On the wire, a text comes after its length.
  - class: org.apache.activemq.command.ActiveMQTextMessage
    when: org.apache.activemq.command.Message.compressed == false
    data: org.apache.activemq.command.Message.content
    skip: 4
  - {class: org.apache.activemq.command.ActiveMQTextMessage, when: text != null, data: text}

work:
  - class: org.apache.activemq.command.MessageDispatch
    kind: message
    frames: org.apache.activemq.*.dispatch org.apache.activemq.ActiveMQSession.run
    label: destination/org.apache.activemq.command.ActiveMQDestination.physicalName
    text: message
