package verij.vehicles;

/**
 * Decoding under non-coherent frequency-shift keying, after Zuniga and Krishnamachari (Ferreira's equations 3.14 to
 * 3.16). A signal-to-noise ratio is a ratio of powers here, and not in dB.
 *
 * @param bandwidthKhz the noise bandwidth, in kHz, positive
 * @param dataRateKbps in kbit/s, positive
 * @param frameBytes the length of a frame, positive; one wrong bit loses it
 * @param cutOff the probability below which a frame counts as never decoded; 0 for none
 */
public record Fsk(double bandwidthKhz, double dataRateKbps, int frameBytes, double cutOff) {
    /** Checks the constants. */
    public Fsk {
        Require.positive("the bandwidth", bandwidthKhz);
        Require.positive("the data rate", dataRateKbps);
        Require.positive("the frame length", frameBytes);
        Require.between("the cut-off", cutOff, 0, 1);
    }

    /**
     * The probability that a bit is wrong, {@code exp(-snr B / 2R) / 2}.
     *
     * @param snr the signal-to-noise ratio
     * @return at most 0.5
     */
    public double bitError(double snr) {
        return 0.5 * Math.exp(-0.5 * bandwidthKhz / dataRateKbps * snr);
    }

    /**
     * The ratio at which a frame is decoded with the probability of the cut-off (equation 3.14).
     *
     * @return a signal-to-noise ratio; negative if guessing every bit already beats the cut-off
     */
    public double threshold() {
        return -2 * dataRateKbps / bandwidthKhz * Math.log(2 * (1 - Math.pow(cutOff, 1.0 / frameBits())));
    }

    /**
     * The probability that every bit of a frame is right (equation 3.15), or 0 below the threshold (equation 3.16).
     *
     * @param snr the signal-to-noise ratio
     * @return a probability
     */
    public double reception(double snr) {
        return cutOff > 0 && snr < threshold() ? 0 : Math.pow(1 - bitError(snr), frameBits());
    }

    private int frameBits() {
        return 8 * frameBytes;
    }
}
