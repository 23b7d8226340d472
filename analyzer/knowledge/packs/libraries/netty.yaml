---
# Netty 4.0 to 4.2. The rows on direct memory also cover the copy in gRPC.
name: netty
requires: io.netty io.grpc.netty.shaded

classes:
  pool: io.netty.util.concurrent.MultithreadEventExecutorGroup

fields:
  # It counts only buffers without a cleaner, which the JDK's counter leaves out.
  direct_reserved: >
    io.netty.util.internal.PlatformDependent.DIRECT_MEMORY_COUNTER
    io.grpc.netty.shaded.io.netty.util.internal.PlatformDependent.DIRECT_MEMORY_COUNTER
  thread_pool: io.netty.util.concurrent.AbstractEventExecutor.parent
  # The number of arenas is fixed. What grows is their lists of chunks.
  sized_by_setting: io.netty.buffer.PoolChunkList.head io.grpc.netty.shaded.io.netty.buffer.PoolChunkList.head

methods:
  idle: >
    io.netty.channel.epoll.Native.epollWait* io.netty.channel.kqueue.Native.keventWait
    io.netty.util.HashedWheelTimer$Worker.waitForNextTick
  worker_loop: io.netty.*EventLoop.run io.netty.util.concurrent.DefaultEventExecutor.run

errors:
  - {message: "failed to allocate # byte(s) of direct memory", area: direct}

native:
  # The JDK's row counts the buffers that have a cleaner. Where a chunk has a `base`, its `memory` may be a slice of it.
  - class: io.netty.buffer.PoolChunk io.grpc.netty.shaded.io.netty.buffer.PoolChunk
    kind: direct
    when: base|memory/java.nio.DirectByteBuffer.cleaner == null
    size: chunkSize
    object: base|memory
  - class: io.netty.buffer.UnpooledDirectByteBuf io.netty.buffer.UnpooledUnsafeDirectByteBuf
      io.grpc.netty.shaded.io.netty.buffer.UnpooledDirectByteBuf
    kind: direct
    when: [doNotFree == false, buffer/java.nio.DirectByteBuffer.cleaner == null]
    size: capacity
    object: buffer
  # A buffer that was released has no memory.
  - class: io.netty.buffer.PooledByteBuf io.grpc.netty.shaded.io.netty.buffer.PooledByteBuf
    kind: direct
    when: memory/java.nio.Buffer.capacity > 0
    size: maxLength
    part_of: chunk/io.netty.buffer.PoolChunk.base|io.netty.buffer.PoolChunk.memory|io.grpc.netty.shaded.io.netty.buffer.PoolChunk.base|io.grpc.netty.shaded.io.netty.buffer.PoolChunk.memory
  # A thread's cache keeps the place of a released buffer. Older releases do not note its size there.
  - class: io.netty.buffer.PoolThreadCache$MemoryRegionCache$Entry
    kind: direct
    when: chunk/io.netty.buffer.PoolChunk.memory/java.nio.Buffer.capacity > 0
    size: normCapacity
    part_of: chunk/io.netty.buffer.PoolChunk.base|io.netty.buffer.PoolChunk.memory
  - class: io.netty.buffer.AdaptivePoolingAllocator$AdaptiveByteBuf
    kind: direct
    when: [chunk != null, rootParent/io.netty.buffer.UnpooledDirectByteBuf.buffer != null]
    size: maxFastCapacity|length
    part_of: rootParent/io.netty.buffer.UnpooledDirectByteBuf.buffer

ended:
  - class: io.netty.channel.AbstractChannel
    when: closeFuture/io.netty.util.concurrent.DefaultPromise.result != null
    says: the channels are closed
    fix: Take each channel out of {owner} in a listener on its `closeFuture()`, or keep them in a ChannelGroup, which does so.
  - class: io.netty.channel.AbstractChannelHandlerContext
    when: pipeline/io.netty.channel.DefaultChannelPipeline.channel/io.netty.channel.AbstractChannel.closeFuture/io.netty.util.concurrent.DefaultPromise.result != null
    says: their channels are closed
    fix: Take each context out of {owner} in `channelInactive`.
  - {class: io.netty.util.HashedWheelTimer$HashedWheelTimeout, when: state != 0, says: the timeouts have expired or are cancelled}

causes:
  - members: io.netty.buffer.ByteBuf
    if_leak: Take each ByteBuf out of {owner} once it has served, and call `release()` on it.
  - through: io.netty.buffer.PoolArena io.netty.buffer.PoolChunk io.netty.buffer.AdaptivePoolingAllocator
      io.grpc.netty.shaded.io.netty.buffer.PoolArena io.grpc.netty.shaded.io.netty.buffer.PoolChunk
    if_leak: >
      Call `release()` on each ByteBuf that a handler does not pass on, or extend SimpleChannelInboundHandler, which
      does so. `-Dio.netty.leakDetection.level=paranoid` logs where a lost buffer was last used.
    if_overflow: >
      Each of Netty's arenas takes whole chunks. Share one allocator, and lower `-Dio.netty.allocator.numDirectArenas`,
      `numHeapArenas` or `maxOrder`.
  # What reachable buffers use of a chunk is charged to them, so a chunk is left only with what none accounts for.
  - members: io.netty.buffer.PoolChunk io.grpc.netty.shaded.io.netty.buffer.PoolChunk
    area: direct
    least: 3
    when: io.netty.buffer.PoolChunk.chunkSize|io.grpc.netty.shaded.io.netty.buffer.PoolChunk.chunkSize > 10 * io.netty.buffer.PoolChunk.freeBytes|io.grpc.netty.shaded.io.netty.buffer.PoolChunk.freeBytes
    means: leak
    says: >
      Netty counts these chunks as nearly full, but no reachable ByteBuf uses this memory. That is what buffers leave
      behind when they are dropped without `release()`.
  - members: io.netty.buffer.PoolThreadCache$*
    area: direct
    means: needed
    says: Each thread that allocates keeps some released buffers for reuse.
    if_overflow: Set `-Dio.netty.allocator.useCacheForAllThreads=false`, or lower `smallCacheSize` and `normalCacheSize`.

  - through: io.netty.channel.ChannelOutboundBuffer io.netty.channel.PendingWriteQueue io.netty.channel.AbstractCoalescingBufferQueue
    if_leak: >
      Write only while `Channel.isWritable()`, and go on in `channelWritabilityChanged`. Drop the messages for a slow
      peer that stays above the high water mark, or close its channel.
    if_overflow: Write only while `Channel.isWritable()`, flush as you go, and lower `WRITE_BUFFER_WATER_MARK` if it was raised.
  - held_by: io.netty.channel.ChannelOutboundBuffer.flushedEntry io.netty.channel.ChannelOutboundBuffer.unflushedEntry
    least: 100
    when:
      - io.netty.channel.ChannelOutboundBuffer.totalPendingSize > 16 * io.netty.channel.ChannelOutboundBuffer.channel/io.netty.channel.*.config/io.netty.channel.DefaultChannelConfig.writeBufferWaterMark/io.netty.channel.WriteBufferWaterMark.high
    means: leak
    says: The writes that wait on the channel are over 16 times its high water mark, which Netty reports and does not enforce.
  - held_by: io.netty.handler.codec.ByteToMessageDecoder.cumulation
    if_leak: Have the decoder read or skip the bytes that it has dealt with, and give it a maximum frame length.
    if_overflow: Give the decoder a smaller maximum frame length, or pass large messages on in parts.
  - held_by: io.netty.util.concurrent.SingleThreadEventExecutor.taskQueue
    if_leak: Tasks arrive faster than the event loop runs them. Move blocking work off it, and write from other threads only while `Channel.isWritable()`.
    if_overflow: Tasks arrive faster than the event loop runs them. Move blocking work off it, and write from other threads only while `Channel.isWritable()`.
  - held_by: io.netty.util.concurrent.AbstractScheduledEventExecutor.scheduledTaskQueue
    if_leak: Cancel each task that was scheduled on the event loop when its request ends, or in `channelInactive`.
  - held_by: io.netty.util.HashedWheelTimer.wheel io.netty.util.HashedWheelTimer.timeouts
    if_leak: Call `cancel()` on each Timeout when what it guards is done; until it is due, the timer keeps its task.
    if_overflow: Call `cancel()` on each Timeout when what it guards is done, shorten the delays, or set `maxPendingTimeouts`.
  - through: io.netty.util.Recycler$Stack io.netty.util.Recycler$LocalPool io.netty.util.Recycler$WeakOrderQueue
    members: io.netty.util.Recycler$*
    means: needed
    says: Netty keeps these objects for reuse, up to a limit for each thread.
    if_overflow: Lower `-Dio.netty.recycler.maxCapacityPerThread`; 0 turns recycling off.

  - frames: io.netty.*EventLoop.run
    area: threads
    if_leak: Share one EventLoopGroup among all clients, or call `shutdownGracefully()` on each that has served.
  - frames: io.netty.util.HashedWheelTimer$Worker.run
    area: threads
    means: leak
    says: Each HashedWheelTimer has a thread of its own until it is stopped.
    if_leak: Share one HashedWheelTimer, or call `stop()` on each, or close the client that made it.

buffers:
  - class: io.netty.buffer.UnpooledHeapByteBuf
    data: array
    start: &read io.netty.buffer.AbstractByteBuf.readerIndex
    end: &written io.netty.buffer.AbstractByteBuf.writerIndex
  - {class: io.netty.buffer.PooledByteBuf, data: memory, offset: offset, start: *read, end: *written}
  - {class: io.netty.util.AsciiString, data: value, offset: offset, end: length}
  - {class: io.netty.handler.codec.http.HttpMethod, data: name}

work:
  - {class: io.netty.handler.codec.http.DefaultHttpRequest, kind: request, label: method, text: uri}
  - class: io.netty.handler.codec.http.HttpObjectAggregator$AggregatedFullHttpMessage
    kind: request
    label: message/io.netty.handler.codec.http.DefaultHttpRequest.method
    text: message/io.netty.handler.codec.http.DefaultHttpRequest.uri
