package verij.vehicles;

/**
 * What a {@link Radio} needs to know of a vehicle or a road-side unit. Stations are told apart by identity, so
 * implement this with a class and not a record.
 */
public interface Station {
    /** {@return where its antenna is along the road, in metres} */
    double position();

    /** {@return whether it transmits now} */
    boolean isSending();

    /**
     * How far a signal travels. Override it for a road that is not one line, or to keep two antennas apart.
     *
     * @param other another station
     * @return metres; by default the difference of their positions
     */
    default double distanceTo(Station other) {
        return Math.abs(position() - other.position());
    }
}
