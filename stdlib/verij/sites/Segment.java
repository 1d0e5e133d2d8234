package verij.sites;

/** A piece of track, made by {@link Site#segment}. */
public final class Segment {
    /** Its row and column in pictures. */
    final int x;
    final int y;
    final int capacity;
    final double length;
    final double speed;
    /** What is here, or null. */
    Place place;
    /** Whether machines drive both ways between it and a neighbour. */
    boolean isLane;

    Segment(int row, int column, int capacity, double length, double speed) {
        x = row;
        y = column;
        this.capacity = capacity;
        this.length = length;
        this.speed = speed;
    }

    /** Says that machines drive both ways between this segment and a neighbour, for {@link Hold#AT_LANES}. */
    public Segment twoWay() {
        isLane = true;
        return this;
    }

    boolean isParking() {
        return place != null && place.kind == Place.Kind.PARKING;
    }
}
