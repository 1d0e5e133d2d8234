package verij.vehicles;

/**
 * A model of propagation. It only gives probabilities: the model draws the outcome, as in
 * {@code VeriJ.flip(radio.reception(car, stations))}, and decides whether a station can listen while it sends.
 */
public interface Radio {
    /**
     * The probability that one frame gets through, if it is sent.
     *
     * @param sender where it comes from
     * @param receiver where it is to be heard
     * @param stations all that could interfere; the sender and the receiver may be among them
     * @return a probability
     */
    double link(Station sender, Station receiver, Station[] stations);

    /**
     * The probability of hearing at least one of the stations that are sending, if links fail independently.
     *
     * @param receiver the listener
     * @param stations all stations; the receiver may be among them
     * @return a probability
     */
    default double reception(Station receiver, Station[] stations) {
        double missesAll = 1;
        for (Station sender : stations) {
            if (sender != receiver && sender.isSending()) {
                missesAll *= 1 - link(sender, receiver, stations);
            }
        }
        return 1 - missesAll;
    }

    /**
     * The same if at most one sender can be heard: the sum over the links (Ferreira's equation 3.17). That suits a
     * {@link SinrRadio}, where a strong sender drowns the others.
     *
     * @param receiver the listener
     * @param stations all stations; the receiver may be among them
     * @return the sum, which exceeds 1 where the links do not exclude each other; {@code flip} then reports an error
     */
    default double exclusiveReception(Station receiver, Station[] stations) {
        double sum = 0;
        for (Station sender : stations) {
            if (sender != receiver && sender.isSending()) {
                sum += link(sender, receiver, stations);
            }
        }
        return sum;
    }

    /**
     * A radio whose nearly dead links never work, and whose nearly certain ones always do. A model then has no states
     * that only such unlikely outcomes lead to, and is silent about risks as small as that.
     *
     * @param negligible how near to 0 or 1 a link's probability must be, from 0 to 0.5
     * @return that radio
     */
    default Radio rounded(double negligible) {
        return new RoundedRadio(this, negligible);
    }
}
