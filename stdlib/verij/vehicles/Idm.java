package verij.vehicles;

/**
 * A driver by the Intelligent Driver Model of Treiber, Hennecke and Helbing (Ferreira's equations 3.1 and 3.2).
 *
 * <p>Start from {@link #car} or {@link #truck}, as in {@code Idm.car(30).withTimeGap(1.0)}.
 *
 * @param desiredSpeed v0, the speed on a free road, in m/s, positive
 * @param timeGap T, the time by which it follows a leader, in s
 * @param jamDistance s0, the gap that it keeps when standing, in m
 * @param maxAcceleration a, in m/s^2, positive
 * @param comfortableBraking b, in m/s^2, positive; it brakes harder when it must
 * @param exponent delta, positive: the greater, the later the acceleration falls off on the way to the desired speed
 */
public record Idm(
        double desiredSpeed,
        double timeGap,
        double jamDistance,
        double maxAcceleration,
        double comfortableBraking,
        double exponent) {

    /** Checks the constants. */
    public Idm {
        Require.positive("the desired speed", desiredSpeed);
        Require.notNegative("the time gap", timeGap);
        Require.notNegative("the jam distance", jamDistance);
        Require.positive("the maximum acceleration", maxAcceleration);
        Require.positive("the comfortable braking", comfortableBraking);
        Require.positive("the exponent", exponent);
    }

    /**
     * The car of Table 3.1, after Kesting, Treiber and Helbing: T = 1.5, s0 = 2, a = 1.4, b = 2, delta = 4.
     *
     * @param desiredSpeed in m/s; the table has 120 km/h
     * @return its driver
     */
    public static Idm car(double desiredSpeed) {
        return new Idm(desiredSpeed, 1.5, 2, 1.4, 2, 4);
    }

    /**
     * The truck of Table 3.1: T = 2, s0 = 4, a = 0.7, b = 2, delta = 4.
     *
     * @param desiredSpeed in m/s; the table has 85 km/h
     * @return its driver
     */
    public static Idm truck(double desiredSpeed) {
        return new Idm(desiredSpeed, 2, 4, 0.7, 2, 4);
    }

    /**
     * The same driver under another speed limit.
     *
     * @param speed in m/s
     * @return a copy with that desired speed
     */
    public Idm withDesiredSpeed(double speed) {
        return new Idm(speed, timeGap, jamDistance, maxAcceleration, comfortableBraking, exponent);
    }

    /**
     * The same driver, following more or less closely.
     *
     * @param seconds the time gap
     * @return a copy with that time gap
     */
    public Idm withTimeGap(double seconds) {
        return new Idm(desiredSpeed, seconds, jamDistance, maxAcceleration, comfortableBraking, exponent);
    }

    /**
     * The acceleration with nobody ahead, {@code a (1 - (v / v0)^delta)}.
     *
     * @param speed in m/s
     * @return m/s^2, negative above the desired speed
     */
    public double freeAcceleration(double speed) {
        return maxAcceleration * (1 - Math.pow(speed / desiredSpeed, exponent));
    }

    /**
     * The gap that the driver wants, {@code s* = s0 + v T + v (v - vl) / (2 sqrt(a b))} (equation 3.2). It is never
     * less than s0, as in Ferreira's Figure 5.11, or a leader that pulls away fast would make the driver brake.
     *
     * @param speed in m/s
     * @param leaderSpeed in m/s
     * @return metres
     */
    public double desiredGap(double speed, double leaderSpeed) {
        double approach = speed * (speed - leaderSpeed) / (2 * Math.sqrt(maxAcceleration * comfortableBraking));
        return jamDistance + Math.max(0, speed * timeGap + approach);
    }

    /**
     * The acceleration behind a leader, {@code a (1 - (v / v0)^delta - (s* / s)^2)} (equation 3.1).
     *
     * @param speed in m/s
     * @param leaderSpeed in m/s; 0 for an obstacle or a red light
     * @param gap s, from bumper to bumper, in m; a gap that is not positive is an error, since the two have collided
     * @return m/s^2, with no lower limit: it may ask for more than brakes can give
     */
    public double acceleration(double speed, double leaderSpeed, double gap) {
        Require.positive("the gap to the leader", gap);
        return freeAcceleration(speed) - maxAcceleration * Math.pow(desiredGap(speed, leaderSpeed) / gap, 2);
    }
}
