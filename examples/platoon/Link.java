import verij.VeriJ;

/** The way from a car to the controller, with a delay that changes from step to step. */
class Link {
    /** In steps. */
    static final int MAX_DELAY = 2;

    /** The newest first. */
    final Reading[] sent = new Reading[MAX_DELAY + 1];

    Link(Reading first) {
        for (int age = 0; age <= MAX_DELAY; age++) {
            sent[age] = first;
        }
    }

    void send(Reading reading) {
        for (int age = MAX_DELAY; age > 0; age--) {
            sent[age] = sent[age - 1];
        }
        sent[0] = reading;
    }

    /** A reading carries its time, so the controller can allow for its age. */
    Reading receive() {
        int age = VeriJ.uniform("delay", 0, MAX_DELAY);
        return sent[age].after(age * Platoon.STEP);
    }
}
