/** What is done to the attacked car, with the amplitude {@link Platoon#A}. */
enum Attack {
    NONE,
    /** Adds a slow wave to the acceleration that it reports, and to its speed and position what would follow. */
    SENSOR,
    /** Adds a constant to the acceleration that it is told to make. */
    ACTUATOR;

    /** In radians a second: a wave takes ten seconds. */
    static final double FREQUENCY = 2 * Math.PI / 10;

    /** So many seconds into the attack. */
    Reading reported(Reading real, double time) {
        if (this != SENSOR) {
            return real;
        }
        double phase = FREQUENCY * time;
        double bias = Platoon.A / FREQUENCY;
        return new Reading(
                real.position() + bias * (time - Math.sin(phase) / FREQUENCY),
                real.speed() + bias * (1 - Math.cos(phase)),
                real.acceleration() + Platoon.A * Math.sin(phase));
    }

    double applied(double command) {
        return this == ACTUATOR ? command + Platoon.A : command;
    }
}
