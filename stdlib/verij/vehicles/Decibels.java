package verij.vehicles;

/** Converts radio powers (Ferreira's equation 3.11). Powers add up in milliwatts, not in dBm. */
public final class Decibels {
    private Decibels() {
    }

    /**
     * Computes {@code 10^(dBm / 10)}.
     *
     * @param dbm a power in dBm
     * @return the same in mW
     */
    public static double toMilliwatts(double dbm) {
        return Math.pow(10, dbm / 10);
    }

    /**
     * Computes {@code 10 log10(mW)}.
     *
     * @param milliwatts a power in mW, zero or more
     * @return the same in dBm
     */
    public static double toDbm(double milliwatts) {
        Require.notNegative("the power", milliwatts);
        return 10 * Math.log10(milliwatts);
    }
}
