package verij.sites;

/**
 * What holds for the whole of a site.
 *
 * @param ticksPerSecond every duration is rounded up to whole ticks
 * @param resendingPeriod seconds after which a machine that is refused a segment asks again
 * @param maxAttempts refusals after which it asks for the detour, if there is one, and then again for its route
 * @param safeDistance metres that each machine needs on a segment that it shares, except in a parking station
 * @param batteryLimit the reserve: a machine goes to charge rather than plan to fall below it
 * @param idleMetresPerSecond a second of waiting costs the fuel and CO2 of driving this far
 * @param keepsCapacities false if machines drive into full segments
 * @param hold where a supervisor may keep a machine waiting
 */
public record Rules(
    int ticksPerSecond,
    double resendingPeriod,
    int maxAttempts,
    double safeDistance,
    double batteryLimit,
    double idleMetresPerSecond,
    boolean keepsCapacities,
    Hold hold) {

    int ticks(double seconds) {
        return (int) Math.ceil(rounded(seconds * ticksPerSecond));
    }

    double seconds(int ticks) {
        return (double) ticks / ticksPerSecond;
    }

    /** To millionths, so that 0.1 + 0.2 is 0.3, and the order of sums makes no new states. */
    static double rounded(double value) {
        return Math.rint(value * 1e6) / 1e6;
    }
}
