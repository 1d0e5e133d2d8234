import verij.vehicles.Kinematics;

/** What a car says of itself. */
record Reading(double position, double speed, double acceleration) {
    /** What it should say so many seconds later. */
    Reading after(double seconds) {
        return new Reading(
                position + Kinematics.displacement(speed, acceleration, seconds),
                Kinematics.speedAfter(speed, acceleration, seconds),
                acceleration);
    }
}
