package verij.sites;

import verij.VeriJ;

/**
 * A machine that works through a list of tasks, made by {@link Site#machine}. It earns the rewards {@code "seconds"},
 * {@code "tonnes"}, {@code "fuel"} and {@code "co2"}: for the site, and for itself as in {@code "machine0.fuel"}.
 */
public final class Machine {
    private final Site site;
    private final String name;
    /** Stands for it in pictures. */
    final String sign;
    private double speed = Double.POSITIVE_INFINITY;
    private double capacity;
    private double unloadTime;
    private double fuelCapacity;
    private double fuelPerMetre;
    private double co2Per100Metres;
    private Trip[] trips;

    /** Where it is. */
    public Segment segment;
    /** Ticks until it has driven its segment and done its work there, or asks again. */
    public int busyFor;
    /** What its battery holds. */
    public double fuel;
    /** Whether it carries material. */
    public boolean isLoaded;
    /** Whether its battery has run out, which leaves it where it is. */
    public boolean isFlat;
    /** Whether it is on its way to a charger that is not among its tasks. */
    public boolean goesToCharge;
    /** How many tasks it has arrived at. */
    public int tasksReached;
    /** NONE once it is on its last segment, or flat. */
    private int waypoint;
    /** Counted only where there is a detour. */
    private int refusals;

    Machine(Site site, String name, String sign) {
        this.site = site;
        this.name = name;
        this.sign = sign;
    }

    /** Sets its top speed, and when it leaves. */
    public Machine drives(double metresPerSecond, double leavingTime) {
        speed = metresPerSecond;
        busyFor = site.rules.ticks(leavingTime);
        return this;
    }

    /** Sets its load, and how long unloading takes. */
    public Machine carries(double tonnes, double seconds) {
        capacity = tonnes;
        unloadTime = seconds;
        return this;
    }

    /** Sets its battery, which starts full, and what driving costs. */
    public Machine uses(double battery, double perMetre, double emissionPer100Metres) {
        fuel = battery;
        fuelCapacity = battery;
        fuelPerMetre = perMetre;
        co2Per100Metres = emissionPer100Metres;
        return this;
    }

    /** Sets where it starts, and its tasks. Call this last, when the site has its routes. */
    public void works(Place start, Place... tasks) {
        trips = new Trip[tasks.length];
        for (int i = 0; i < tasks.length; i++) {
            trips[i] = new Trip(site, i == 0 ? start : tasks[i - 1], tasks[i], i == 0 ? null : trips[i - 1]);
        }
        segment = start.segment;
        planTrip();
    }

    /** Whether it has done all its tasks. */
    public boolean isDone() {
        return !hasWayToGo() && !isFlat && busyFor == 0;
    }

    boolean hasWayToGo() {
        return waypoint != Routes.NONE;
    }

    boolean isReady() {
        return hasWayToGo() && busyFor == 0;
    }

    /** Whether it cannot move or finish until another machine moves. */
    boolean isStuck() {
        if (!hasWayToGo()) {
            return busyFor == 0;
        }
        return isClosed(site.routes.next(waypoint)) && isClosed(site.routes.detour(waypoint));
    }

    boolean isInLane() {
        return hasWayToGo() && site.routes.leadsAlongLane(waypoint);
    }

    /** Whether this move brings it to two-way track, or is its first from a place on such track. */
    boolean entersLane(int wanted) {
        return isInLane() ? segment.place != null : site.routes.leadsAlongLane(wanted);
    }

    /** Asks for a segment, and enters it or waits. */
    void act() {
        int detour = site.routes.detour(waypoint);
        int wanted = refusals < site.rules.maxAttempts() ? site.routes.next(waypoint) : detour;
        if (site.admits(this, wanted)) {
            enter(wanted);
        } else {
            VeriJ.event("refused");
            refusals = detour == Routes.NONE ? 0 : (refusals + 1) % (2 * site.rules.maxAttempts());
            int ticks = site.rules.ticks(site.rules.resendingPeriod());
            if (spend(site.rules.seconds(ticks) * site.rules.idleMetresPerSecond())) {
                keepBusy(ticks);
            }
        }
    }

    /** Whether asking for ever would empty its battery. */
    boolean drainsByWaiting() {
        return hasWayToGo() && fuelPerMetre * site.rules.idleMetresPerSecond() > 0;
    }

    void runFlat() {
        isFlat = true;
        fuel = 0;
        busyFor = 0;
        refusals = 0;
        waypoint = Routes.NONE;
    }

    private boolean isClosed(int wanted) {
        return wanted == Routes.NONE || site.isFull(site.routes.segment(wanted));
    }

    private void enter(int wanted) {
        Segment next = site.routes.segment(wanted);
        if (!spend(next.length)) {
            return;
        }
        segment = next;
        waypoint = wanted;
        refusals = 0;
        int ticks = Math.max(site.rules.ticks(next.length / Math.min(speed, next.speed)), 1);
        if (site.routes.next(wanted) == Routes.NONE) {
            ticks += site.rules.ticks(workAt(next.place));
            goOn();
        }
        keepBusy(ticks);
    }

    /** Returns the seconds that it takes. */
    private double workAt(Place place) {
        if (place.kind == Place.Kind.CHARGING) {
            fuel = fuelCapacity;
            return place.seconds;
        }
        if (place.kind == Place.Kind.PARKING || place.kind == (isLoaded ? Place.Kind.LOADING : Place.Kind.UNLOADING)) {
            return 0;
        }
        isLoaded = !isLoaded;
        if (isLoaded) {
            return place.seconds;
        }
        earn("tonnes", capacity);
        return unloadTime;
    }

    private void goOn() {
        if (goesToCharge) {
            goesToCharge = false;
            waypoint = trips[tasksReached].fromCharger;
        } else if (++tasksReached == trips.length) {
            waypoint = Routes.NONE;
        } else {
            planTrip();
        }
    }

    private void planTrip() {
        Trip trip = trips[tasksReached];
        boolean fallsShort = Rules.rounded(fuel - trip.metres * fuelPerMetre) < site.rules.batteryLimit();
        goesToCharge = trip.toCharger != Routes.NONE && fuel < fuelCapacity && fallsShort;
        waypoint = goesToCharge ? trip.toCharger : trip.direct;
    }

    /** Returns whether the battery lasts. */
    private boolean spend(double metres) {
        fuel = Rules.rounded(fuel - metres * fuelPerMetre) + 0.0; // never -0.0, which would be another state
        if (fuel < 0) {
            runFlat();
            return false;
        }
        earn("fuel", metres * fuelPerMetre);
        earn("co2", metres * co2Per100Metres / 100);
        return true;
    }

    private void keepBusy(int ticks) {
        busyFor = ticks;
        earn("seconds", site.rules.seconds(ticks));
    }

    private void earn(String what, double amount) {
        VeriJ.reward(what, amount);
        VeriJ.reward(name + "." + what, amount);
    }
}
