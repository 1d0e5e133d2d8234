package verij.vehicles;

/**
 * Nakagami-m fading (Ferreira's equations 3.18 and 3.19). The mean power falls with the square of the distance, and a
 * frame is heard when its faded power is at least the mean power at the range. Other senders do not interfere.
 *
 * @param m from 0.5 to 50: the greater, the steadier the signal; 1 is Rayleigh fading, and equation 3.19 has 3
 * @param range how far the signal would carry without fading, in metres, positive
 */
public record Nakagami(double m, double range) implements Radio {
    /** Checks the constants. */
    public Nakagami {
        Require.between("the fading parameter m", m, 0.5, Gamma.MAX_SHAPE);
        Require.positive("the range", range);
    }

    /**
     * The probability of hearing a frame. With {@code x = m (d / range)^2} and m = 3, it is Killat and Hartenstein's
     * {@code exp(-x) (1 + x + x^2 / 2)} (equation 3.19). In general it is the tail of {@link #density}.
     *
     * @param metres from the sender; the sign does not matter
     * @return a probability
     */
    public double reception(double metres) {
        return Gamma.tail(m, m * Math.pow(metres / range, 2));
    }

    /**
     * The probability density of the signal's amplitude (equation 3.18).
     *
     * @param amplitude x, zero or more, in a unit whose square is that of the power
     * @param meanPower omega, the mean of x^2, positive
     * @return {@code 2 m^m x^(2m - 1) exp(-m x^2 / omega) / (gamma(m) omega^m)}
     */
    public double density(double amplitude, double meanPower) {
        Require.notNegative("the amplitude", amplitude);
        Require.positive("the mean power", meanPower);
        // Scaled first, since a power in milliwatts raised to m can underflow.
        double scale = Math.sqrt(m / meanPower);
        double scaled = amplitude * scale;
        return 2 * scale * Math.pow(scaled, 2 * m - 1) * Math.exp(-scaled * scaled - Gamma.log(m));
    }

    @Override
    public double link(Station sender, Station receiver, Station[] stations) {
        return reception(sender.distanceTo(receiver));
    }
}
