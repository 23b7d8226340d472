import java.util.function.Consumer;
import kotlin.Unit;
import kotlinx.coroutines.CompletableDeferred;
import kotlinx.coroutines.CompletableDeferredKt;
import kotlinx.coroutines.Job;

public class CoroutineScenes {
    record Upload(Job job, byte[] data) { }

    public static void main(String[] args) throws Exception {
        jobs("completed", job -> job.complete(Unit.INSTANCE));
        jobs("cancelled", job -> job.cancel());
        jobs("active", job -> { });
        jobs("with_values", job -> job.complete("a value"));
    }

    static void jobs(String name, Consumer<CompletableDeferred<Object>> end) throws Exception {
        for (int i = 0; i < 1000; i++) {
            CompletableDeferred<Object> job = CompletableDeferredKt.CompletableDeferred((Job) null);
            end.accept(job);
            Scenes.kept.add(new Upload(job, new byte[20_000]));
        }
        Scenes.dump(name);
    }
}
