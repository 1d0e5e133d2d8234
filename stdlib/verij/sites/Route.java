package verij.sites;

/** The way between two places. It starts at waypoint {@code first}, whose own segment is not part of its metres. */
record Route(Place origin, Place destination, int first, double metres) {
}
