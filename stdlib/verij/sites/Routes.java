package verij.sites;

import java.util.ArrayList;
import java.util.List;

/**
 * The routes and detours of a site, numbered from 0 in the order in which they are added. A waypoint is a segment as
 * part of one of them. It is a number, which keeps states and traces short.
 */
public final class Routes {
    static final int NONE = -1;

    private final List<Route> betweenPlaces = new ArrayList<>();
    /** The first waypoint of each route and detour. */
    private final List<Integer> starts = new ArrayList<>();
    // For each waypoint
    private final List<Segment> segments = new ArrayList<>();
    private final List<Integer> nexts = new ArrayList<>();
    private final List<Integer> detours = new ArrayList<>();
    private final List<Integer> earlierOnSegment = new ArrayList<>();
    // For each segment
    private final List<Integer> lastWaypoints = new ArrayList<>();

    Routes() {
    }

    /** For one more segment. */
    void makeRoom() {
        lastWaypoints.add(NONE);
    }

    /** Adds the route between the places on the first and the last of these segments. */
    public void add(int number, Segment... way) {
        if (way.length < 2 || way[0].place == null || way[way.length - 1].place == null) {
            throw new IllegalArgumentException("a route must lead from a place to a place");
        }
        double metres = 0;
        for (int i = 1; i < way.length; i++) {
            metres += way[i].length;
        }
        betweenPlaces.add(new Route(way[0].place, way[way.length - 1].place, segments.size(), metres));
        append(number, way, 0, way.length, NONE);
    }

    /** Adds a detour that leaves one route on the first of these segments, and joins one on the last. */
    public void detour(int number, int leaves, int joins, Segment... way) {
        int joined = find(joins, way[way.length - 1]);
        detours.set(find(leaves, way[0]), way.length > 2 ? segments.size() : joined);
        append(number, way, 1, way.length - 1, joined);
    }

    /** Null if there is none. */
    Route between(Place origin, Place destination) {
        for (Route route : betweenPlaces) {
            if (route.origin() == origin && route.destination() == destination) {
                return route;
            }
        }
        return null;
    }

    Segment segment(int waypoint) {
        return segments.get(waypoint);
    }

    /** NONE at a route's end. */
    int next(int waypoint) {
        return nexts.get(waypoint);
    }

    /** Where to turn if the next one is refused too often, or NONE. */
    int detour(int waypoint) {
        return detours.get(waypoint);
    }

    boolean leadsAlongLane(int waypoint) {
        return next(waypoint) != NONE && segment(waypoint).isLane && segment(next(waypoint)).isLane;
    }

    private void append(int number, Segment[] way, int from, int to, int last) {
        if (number != starts.size()) {
            throw new IllegalArgumentException("the next route's number is " + starts.size() + ", not " + number);
        }
        starts.add(segments.size());
        for (int i = from; i < to; i++) {
            earlierOnSegment.add(lastWaypoints.set(way[i].number, segments.size()));
            segments.add(way[i]);
            nexts.add(i + 1 < to ? segments.size() : last);
            detours.add(NONE);
        }
    }

    private int find(int route, Segment segment) {
        int first = starts.get(route), end = route + 1 < starts.size() ? starts.get(route + 1) : segments.size();
        int found = NONE;
        // Far fewer routes pass a segment than a route has segments.
        for (int each = lastWaypoints.get(segment.number); each >= first; each = earlierOnSegment.get(each)) {
            found = each < end ? each : found;
        }
        if (found != NONE) {
            return found;
        }
        for (int waypoint = first; waypoint != NONE; waypoint = next(waypoint)) {
            if (segment(waypoint) == segment) {
                return waypoint;
            }
        }
        throw new IllegalArgumentException("route " + route + " does not pass the segment");
    }
}
