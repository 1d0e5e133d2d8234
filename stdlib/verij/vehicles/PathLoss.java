package verij.vehicles;

/**
 * Log-distance path loss: how strong a signal is at a distance (Ferreira's equations 3.11 and 3.12).
 *
 * @param transmitDbm the sender's power, in dBm
 * @param referenceLossDb the loss at the reference distance, in dB
 * @param referenceMetres d0, the reference distance, positive; equation 3.12 has 10
 * @param exponent how fast the signal weakens, positive: 2 in free space, more among obstacles
 */
public record PathLoss(double transmitDbm, double referenceLossDb, double referenceMetres, double exponent) {
    /** Checks the constants. */
    public PathLoss {
        Require.positive("the reference distance", referenceMetres);
        Require.positive("the path loss exponent", exponent);
    }

    /**
     * The received power, {@code tx - PL(d0) - 10 n log10(d / d0)} (equation 3.12).
     *
     * @param metres from the sender, positive
     * @return dBm
     */
    public double receivedDbm(double metres) {
        Require.positive("the distance between two antennas", metres);
        return transmitDbm - referenceLossDb - 10 * exponent * Math.log10(metres / referenceMetres);
    }

    /**
     * The received power (equation 3.11).
     *
     * @param metres from the sender, positive
     * @return mW
     */
    public double receivedMilliwatts(double metres) {
        return Decibels.toMilliwatts(receivedDbm(metres));
    }
}
