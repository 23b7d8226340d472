import java.lang.ref.WeakReference;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.jvm.internal.ContinuationImpl;
import kotlinx.coroutines.Job;
import kotlinx.coroutines.JobKt;

/** A job with children, and the frames of a suspended coroutine as Kotlin's compiler makes them. */
public class Coroutines {
    static class Frame extends ContinuationImpl {
        final Object local = new byte[100];

        Frame(Continuation<Object> caller) { super(caller, null); }

        protected Object invokeSuspend(Object result) { return result; }
    }

    static final Job parent = JobKt.Job(null);
    static Frame innermost = new Frame(null);
    static final WeakReference<Object> outermost = new WeakReference<>(innermost.local);

    public static void main(String[] arguments) throws Exception {
        for (int i = 0; i < 50; i++) JobKt.Job(parent);
        for (int i = 0; i < 3; i++) innermost = new Frame(innermost);
        Dumper.dump(arguments[0], true);
    }
}
