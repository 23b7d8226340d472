import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.HashedWheelTimer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** With the argument "direct" it fills direct memory, and otherwise the heap. */
public class NettyScenes {
    static final List<ByteBuf> pending = new ArrayList<>();
    static Channel subscriber;

    public static void main(String[] args) throws Exception {
        if (args[0].equals("direct")) {
            buffers();
        } else {
            closedChannels();
            stalledPeer("past_the_water_mark", 64 << 10);
            stalledPeer("below_the_water_mark", 64 << 20);
            eventLoops();
            timers();
        }
    }

    /** 2,000 buffers of 64 KB, which are first kept, then released, and then made again and dropped. */
    static void buffers() throws Exception {
        for (int i = 0; i < 2000; i++) pending.add(PooledByteBufAllocator.DEFAULT.directBuffer(64 << 10));
        Scenes.dump("kept");
        pending.forEach(ByteBuf::release);
        pending.clear();
        Scenes.dump("released");
        for (int i = 0; i < 2000; i++) PooledByteBufAllocator.DEFAULT.directBuffer(64 << 10);
        Scenes.dump("dropped");
        try {
            while (true) pending.add(PooledByteBufAllocator.DEFAULT.directBuffer(1 << 20));
        } catch (OutOfMemoryError error) {
            Scenes.kept.add(error);
            Scenes.dump("ran_out");
        }
    }

    static void closedChannels() throws Exception {
        for (int i = 0; i < 20_000; i++) Scenes.kept.add(new EmbeddedChannel().close().channel());
        Scenes.dump("closed_channels");
    }

    static void stalledPeer(String name, int highWaterMark) throws Exception {
        NioEventLoopGroup group = new NioEventLoopGroup(1);
        try (ServerSocket peer = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            subscriber = new Bootstrap().group(group).channel(NioSocketChannel.class)
                    .option(ChannelOption.WRITE_BUFFER_WATER_MARK, new WriteBufferWaterMark(1, highWaterMark))
                    .handler(new ChannelInboundHandlerAdapter()).connect(peer.getLocalSocketAddress()).sync().channel();
            group.submit(() -> {
                for (int i = 0; i < 5000; i++) subscriber.writeAndFlush(subscriber.alloc().directBuffer(8192).writeZero(8192));
            }).sync();
            Scenes.dump(name);
        }
        group.shutdownGracefully(0, 0, TimeUnit.SECONDS).sync();
    }

    static void eventLoops() throws Exception {
        NioEventLoopGroup group = new NioEventLoopGroup(128);
        for (int i = 0; i < 128; i++) group.submit(() -> { }).sync();
        Scenes.dump("one_group");
        group.shutdownGracefully(0, 0, TimeUnit.SECONDS).sync();
    }

    static void timers() throws Exception {
        for (int i = 0; i < 300; i++) new HashedWheelTimer(1, TimeUnit.HOURS, 1).start();
        Scenes.awaitSleep("pool-");
        Scenes.dump("timers");
    }
}
