package verij.vehicles;

/**
 * Path loss with interference, after Zuniga and Krishnamachari (Ferreira's equations 3.11 to 3.16). A frame is decoded
 * according to its signal's ratio to interference and noise (SINR), where every other sender interferes.
 *
 * @param pathLoss how strong each sender is at the receiver
 * @param noiseDbm the noise when nobody sends, in dBm
 * @param decoder how likely a frame is to be decoded at a given ratio
 */
public record SinrRadio(PathLoss pathLoss, double noiseDbm, Fsk decoder) implements Radio {
    /**
     * The sender's power over that of the noise and all other senders (equation 3.13).
     *
     * @param sender where the frame comes from
     * @param receiver where it is to be heard
     * @param stations all that could interfere; the sender and the receiver may be among them
     * @return a ratio of powers, not in dB
     */
    public double sinr(Station sender, Station receiver, Station[] stations) {
        double noise = Decibels.toMilliwatts(noiseDbm);
        for (Station other : stations) {
            if (other != sender && other != receiver && other.isSending()) {
                noise += pathLoss.receivedMilliwatts(other.distanceTo(receiver));
            }
        }
        return pathLoss.receivedMilliwatts(sender.distanceTo(receiver)) / noise;
    }

    @Override
    public double link(Station sender, Station receiver, Station[] stations) {
        return decoder.reception(sinr(sender, receiver, stations));
    }
}
