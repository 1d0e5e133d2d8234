import verij.*;

/** A job takes between its best and worst time, and must end before the next one is released. */
abstract class Task {
    private final int interval, best, worst;
    private int timer;
    private int remaining;
    boolean overran;

    Task(int interval, int best, int worst) {
        this.interval = interval;
        this.best = best;
        this.worst = worst;
    }

    /** Asked once the interval since the last release has passed. */
    abstract boolean isTriggered();

    void tick() {
        if (timer == 0 && isTriggered()) {
            overran |= isReady();
            remaining = VeriJ.random("execution time", best, worst);
            timer = interval;
        }
        if (timer > 0) {
            timer--;
        }
    }

    boolean isReady() {
        return remaining > 0;
    }

    void run() {
        remaining--;
    }
}
