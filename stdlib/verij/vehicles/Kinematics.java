package verij.vehicles;

/** Motion along a line at a constant acceleration (Ferreira's equations 3.3 to 3.5). */
public final class Kinematics {
    private Kinematics() {
    }

    /**
     * Converts a speed.
     *
     * @param kilometresPerHour in km/h
     * @return the same in m/s
     */
    public static double fromKmh(double kilometresPerHour) {
        return kilometresPerHour / 3.6;
    }

    /**
     * The change of position, {@code v t + a t^2 / 2} (equation 3.3). A negative acceleration goes on acting after the
     * speed is zero; for brakes, see {@link #forwardDistance}.
     *
     * @param speed at the start, in m/s
     * @param acceleration in m/s^2
     * @param seconds for how long
     * @return metres
     */
    public static double displacement(double speed, double acceleration, double seconds) {
        return speed * seconds + acceleration / 2 * seconds * seconds;
    }

    /**
     * The distance covered by a vehicle that stays where it is once it has braked to a stop.
     *
     * @param speed at the start, in m/s, zero or more
     * @param acceleration in m/s^2
     * @param seconds for how long
     * @return metres, zero or more
     */
    public static double forwardDistance(double speed, double acceleration, double seconds) {
        Require.notNegative("the speed", speed);
        boolean stops = speedAfter(speed, acceleration, seconds) < 0;
        return stops ? brakingDistance(speed, -acceleration) : displacement(speed, acceleration, seconds);
    }

    /**
     * The speed after a time, {@code v + a t} (equation 3.4).
     *
     * @param speed at the start, in m/s
     * @param acceleration in m/s^2
     * @param seconds for how long
     * @return m/s, which may be negative
     */
    public static double speedAfter(double speed, double acceleration, double seconds) {
        return speed + acceleration * seconds;
    }

    /**
     * The speed after a distance, by Torricelli's {@code v'^2 = v^2 + 2 a x} (equation 3.5).
     *
     * @param speed at the start, in m/s
     * @param acceleration in m/s^2
     * @param metres the distance
     * @return m/s, or 0 if the vehicle stops before it gets there
     */
    public static double speedAfterDistance(double speed, double acceleration, double metres) {
        return Math.sqrt(Math.max(speed * speed + 2 * acceleration * metres, 0));
    }

    /**
     * The distance needed to stop, {@code v^2 / 2b} (equation 3.5).
     *
     * @param speed in m/s
     * @param braking the deceleration in m/s^2, positive
     * @return metres
     */
    public static double brakingDistance(double speed, double braking) {
        Require.positive("the braking", braking);
        return speed * speed / (2 * braking);
    }

    /**
     * The deceleration needed to stop within a distance, {@code v^2 / 2x} (equation 3.5).
     *
     * @param speed in m/s
     * @param metres the room that is left, positive
     * @return m/s^2, zero or more
     */
    public static double brakingToStop(double speed, double metres) {
        Require.positive("the distance", metres);
        return speed * speed / (2 * metres);
    }

    /**
     * One second's {@link #displacement} for a model that counts whole metres, rounded up as in Ferreira's models.
     *
     * @param speed at the start, in m/s
     * @param acceleration in m/s^2
     * @return metres, zero or more
     */
    public static int nextMetres(int speed, double acceleration) {
        return roundUp(displacement(speed, acceleration, 1));
    }

    /**
     * The speed one second later for a model that counts whole m/s, rounded up as in Ferreira's models. So any positive
     * acceleration gains at least 1 m/s, and braking by less than 1 m/s^2 has no effect.
     *
     * @param speed at the start, in m/s
     * @param acceleration in m/s^2
     * @param topSpeed in m/s
     * @return m/s, from 0 to the top speed
     */
    public static int nextSpeed(int speed, double acceleration, int topSpeed) {
        return Math.min(roundUp(speedAfter(speed, acceleration, 1)), topSpeed);
    }

    /** Braking never sends a vehicle backwards. */
    private static int roundUp(double value) {
        return (int) Math.ceil(Math.max(value, 0));
    }
}
