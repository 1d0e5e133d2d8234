package verij;

/**
 * A timer that counts ticks. It is stopped, running or expired.
 *
 * <p>The model decides what a tick is, by where it calls {@link #tick}: in every step, for a synchronous system, or as
 * one choice among the processes, for a timeout that may come at any moment. The class is not called Timer, since that
 * would clash with {@code import java.util.*}.
 */
public final class Countdown {
    private static final int STOPPED = -1;

    private int remaining = STOPPED;

    /** A stopped timer. */
    public Countdown() {
    }

    /**
     * Starts it, or starts it afresh.
     *
     * @param ticks after how many it expires, at least 1
     */
    public void start(int ticks) {
        if (ticks < 1) {
            throw new IllegalArgumentException("a countdown needs at least one tick, not " + ticks);
        }
        Traffic.note("start", this, null);
        remaining = ticks;
    }

    /** Stops it, whether it is running or has expired. */
    public void stop() {
        if (isRunning()) {
            Traffic.note("stop", this, null);
        }
        remaining = STOPPED;
    }

    /** Lets one tick pass. Only a running timer changes. */
    public void tick() {
        if (isRunning() && --remaining == 0) {
            Traffic.note("expire", this, null);
        }
    }

    /** {@return whether it was started, and has neither expired nor been stopped} */
    public boolean isRunning() {
        return remaining > 0;
    }

    /** {@return whether its time is up, which it stays until it is started or stopped} */
    public boolean hasExpired() {
        return remaining == 0;
    }

    /** {@return the ticks until it expires, or 0 unless it is running} */
    public int remaining() {
        return Math.max(remaining, 0);
    }
}
