/** Cooperative adaptive cruise control with a constant gap: the PATH controller, critically damped. */
class Cacc {
    /** From bumper to bumper, in metres. */
    static final double GAP = 11;
    /** How much the leader counts beside the car ahead, from 0 to 1. */
    static final double LEADER_WEIGHT = 0.5;
    /** In radians a second. */
    static final double BANDWIDTH = 0.4;

    static double acceleration(Reading own, Reading ahead, Reading leader) {
        double spareGap = ahead.position() - own.position() - Car.LENGTH - GAP;
        return (1 - LEADER_WEIGHT) * ahead.acceleration()
                + LEADER_WEIGHT * leader.acceleration()
                + (2 - LEADER_WEIGHT) * BANDWIDTH * (ahead.speed() - own.speed())
                + LEADER_WEIGHT * BANDWIDTH * (leader.speed() - own.speed())
                + BANDWIDTH * BANDWIDTH * spareGap;
    }
}
