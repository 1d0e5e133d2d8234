package verij.sites;

/** The ways from one task of a machine to its next, by their first waypoints. */
final class Trip {
    final int direct;
    /** By way of the nearest charger from which the task can be reached, if there is one. */
    int toCharger = Routes.NONE;
    int fromCharger = Routes.NONE;
    /** How far the battery must last for the direct way: to the task, and on to the next trip's charger. */
    double metres;

    /** The trip before it is null for the first, which starts with a full battery. */
    Trip(Site site, Place origin, Place destination, Trip before) {
        Route route = site.routes.between(origin, destination);
        if (route == null) {
            throw new IllegalArgumentException("no route leads to a machine's task");
        }
        direct = route.first();
        metres = route.metres();
        if (before == null || origin.kind == Place.Kind.CHARGING || destination.kind == Place.Kind.CHARGING) {
            return;
        }
        Route nearest = null;
        for (Place place : site.places) {
            Route there = place.kind == Place.Kind.CHARGING ? site.routes.between(origin, place) : null;
            Route onwards = there == null ? null : site.routes.between(place, destination);
            if (onwards != null && (nearest == null || there.metres() < nearest.metres())) {
                nearest = there;
                toCharger = there.first();
                fromCharger = onwards.first();
            }
        }
        before.metres += nearest == null ? 0 : nearest.metres();
    }
}
