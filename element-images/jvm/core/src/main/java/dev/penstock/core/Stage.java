package dev.penstock.core;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** One version of a pod's stage, as the work sees it: when to stop, and where to say how it is doing. */
public final class Stage {
    private final Invocation invocation;
    private final Metrics metrics;
    private final CountDownLatch over = new CountDownLatch(1);
    private volatile boolean isTerminating;
    private volatile String problem = "starting";
    private volatile long lastBeat = System.nanoTime();

    public Stage(Invocation invocation, Metrics metrics) {
        this.invocation = invocation;
        this.metrics = metrics;
    }

    public Invocation invocation() {
        return invocation;
    }

    public Metrics metrics() {
        return metrics;
    }

    /** Whether the pod is told to stop, or has another invocation graph or other credentials to go on with. */
    public boolean isOver() {
        return over.getCount() == 0;
    }

    /** Whether it is over because the pod is told to stop. */
    public boolean isTerminating() {
        return isTerminating;
    }

    /** Waits so long, or until it is over. Returns whether to go on. */
    public boolean pause(Duration duration) throws InterruptedException {
        return !over.await(duration.toNanos(), TimeUnit.NANOSECONDS);
    }

    /** Data can move. That is a {@link #beat} too. */
    public void ready() {
        problem = null;
        beat();
    }

    /** The reason shows in {@code /readyz} and {@code /findings}. */
    public void notReady(String why) {
        problem = why;
    }

    /** It got work done, or had none. The time since then is {@code task_stalled_seconds}. */
    public void beat() {
        lastBeat = System.nanoTime();
    }

    public void end(boolean terminating) {
        isTerminating |= terminating;
        over.countDown();
    }

    String problem() {
        return problem;
    }

    double stalledSeconds() {
        return (System.nanoTime() - lastBeat) / 1e9;
    }
}
