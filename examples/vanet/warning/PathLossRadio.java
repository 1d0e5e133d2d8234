import verij.vehicles.*;

/** The constants of the radio with path loss and interference. */
final class PathLossRadio {
    static final double TRANSMIT_DBM = 0;
    static final double LOSS_AT_ONE_METRE_DB = 55;
    static final double PATH_LOSS_EXPONENT = 2.4;
    static final double NOISE_DBM = -100;
    static final double BANDWIDTH_KHZ = 30;
    static final double DATA_RATE_KBPS = 19.2;
    static final int FRAME_BYTES = 25;

    private static final PathLoss LOSS = new PathLoss(TRANSMIT_DBM, LOSS_AT_ONE_METRE_DB, 1, PATH_LOSS_EXPONENT);

    private PathLossRadio() {
    }

    static Radio create() {
        return new SinrRadio(LOSS, NOISE_DBM, new Fsk(BANDWIDTH_KHZ, DATA_RATE_KBPS, FRAME_BYTES, 0));
    }

    static double receivedDbm(double metres) {
        return LOSS.receivedDbm(metres);
    }
}
