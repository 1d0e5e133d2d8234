package verij.sites;

/** What blocks segments for a while. Obstacles never stand on a place, and only keep machines from entering. */
abstract class Obstacles {
    /** Null if there can be none. */
    static Obstacles of(Site site, int seed, int occurrences, int number, double maxTime, double maxDuration) {
        int horizon = site.rules.ticks(maxTime);
        int longest = site.rules.ticks(maxDuration);
        if (occurrences <= 0 || number <= 0 || horizon <= 0 || longest <= 0) {
            return null;
        }
        return seed == 0
            ? new AnyObstacles(occurrences, number, horizon, longest)
            : new DrawnObstacles(site.segments, seed, occurrences, number, horizon, longest);
    }

    /** Whether a machine that asks for this segment now finds it blocked. */
    abstract boolean block(Segment segment);

    /** Whether one is known to stand there. */
    abstract boolean standOn(Segment segment);

    abstract void pass(int ticks);
}
