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
    final boolean isLane;
    /** Its place among the site's segments. */
    final int number;

    Segment(int number, int row, int column, int capacity, double length, double speed, boolean isLane) {
        this.number = number;
        this.isLane = isLane;
        x = row;
        y = column;
        this.capacity = capacity;
        this.length = length;
        this.speed = speed;
    }

    boolean isParking() {
        return place != null && place.kind == Place.Kind.PARKING;
    }
}
