import verij.VeriJ;

/** What is remembered of one car. Accelerations are in m/s^2. */
class Track {
    /** The share by which the past fades in each row: the band lasts about three seconds, the average half of one. */
    static final double BAND_FADING = 0.03;
    static final double AVERAGE_FADING = 0.2;
    /** A loss of speed from one row to the next that needs brakes, in m/s. */
    static final double SLOWING = 0.1;

    final int number;
    boolean hasStarted;
    double speed;
    double acceleration;
    double average;
    /** The band in which its acceleration has lately been. */
    double low;
    double high;
    boolean slowsWithoutBraking;

    Track(int number) {
        this.number = number;
    }

    /** Each label names a column. */
    void read() {
        double newSpeed = VeriJ.uniformReal("Speed" + number, -1000, 1000);
        double newAcceleration = VeriJ.uniformReal("Acceleration" + number, -1000, 1000);
        if (!hasStarted) {
            hasStarted = true;
            speed = newSpeed;
            average = low = high = newAcceleration;
        }
        slowsWithoutBraking = speed - newSpeed > SLOWING && acceleration >= 0 && newAcceleration >= 0;
        speed = newSpeed;
        acceleration = newAcceleration;
        average += (acceleration - average) * AVERAGE_FADING;
        low = Math.min(acceleration, low + (acceleration - low) * BAND_FADING);
        high = Math.max(acceleration, high + (acceleration - high) * BAND_FADING);
    }

    /** How far its acceleration is outside the other car's band. */
    double strayFrom(Track other) {
        return Math.max(acceleration - other.high, other.low - acceleration);
    }

    double change() {
        return Math.abs(acceleration - average);
    }

    /** How much more its acceleration has just changed than the other car's explains. */
    double jerkBeside(Track other) {
        return change() - Math.max(other.change(), (other.high - other.low) / 2);
    }
}
