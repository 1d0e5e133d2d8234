import verij.VeriJ;

/** One of the two roads. Its cars cross one at a time, and trust the light. */
class Road {
    private final String name;
    boolean green;
    int queue;
    /** Steps since the first car of the queue got there, counted only as far as it matters. */
    int waited;
    /** Steps until the car on the junction has left it. */
    int crossing;

    Road(String name) {
        this.name = name;
    }

    void move() {
        crossing = Math.max(crossing - 1, 0);
        if (queue > 0 && green && crossing == 0) {
            queue--;
            waited = 0;
            crossing = VeriJ.random("steps to cross " + name, 1, Junction.SLOWEST);
        } else if (queue > 0) {
            waited = Math.min(waited + 1, Junction.MAX_WAIT + 1);
        }
        if (queue < Junction.MAX_QUEUE && VeriJ.NDChoice("a car comes " + name)) {
            queue++;
        }
    }
}
