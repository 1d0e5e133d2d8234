package verij.sites;

import java.util.ArrayList;
import java.util.List;
import verij.Colour;
import verij.Controller;
import verij.Scene;
import verij.VeriJ;

/**
 * A work site. In a step one machine asks for its next segment, and enters it or waits; then time passes until some
 * machine is ready again, which earns the reward {@code "shift"} in seconds. Machines that are ready at the same moment
 * ask in any order.
 */
public abstract class Site {
    /** The ways that machines take. */
    protected final Routes routes = new Routes();
    final Rules rules;
    final List<Segment> segments = new ArrayList<>();
    final List<Place> places = new ArrayList<>();
    private final List<Machine> machines = new ArrayList<>();
    private Obstacles obstacles;

    /** A site with nothing on it. */
    protected Site(Rules rules) {
        if (rules.ticksPerSecond() < 1 || rules.ticks(rules.resendingPeriod()) < 1 || rules.maxAttempts() < 1) {
            throw new IllegalArgumentException("ticks a second, resending period and attempts must be positive");
        }
        this.rules = rules;
    }

    /** Adds a segment: its cell in pictures, how many machines it admits, its metres, and its speed limit. */
    protected final Segment segment(int row, int column, int capacity, double length, double speed) {
        return added(new Segment(segments.size(), row, column, capacity, length, speed, false));
    }

    /** Adds a segment between which and a neighbour machines drive both ways, for {@link Hold#AT_LANES}. */
    protected final Segment twoWaySegment(int row, int column, int capacity, double length, double speed) {
        return added(new Segment(segments.size(), row, column, capacity, length, speed, true));
    }

    private Segment added(Segment segment) {
        segments.add(segment);
        routes.makeRoom();
        return segment;
    }

    /** Adds a point of interest, with the seconds that loading or charging takes there. */
    protected final Place place(Place.Kind kind, Segment segment, double seconds) {
        segment.place = new Place(kind, segment, seconds);
        places.add(segment.place);
        return segment.place;
    }

    /** Adds a machine, with the name that its rewards start with, and the character that pictures show. */
    protected final Machine machine(String name, String sign) {
        Machine machine = new Machine(this, name, sign);
        machines.add(machine);
        return machine;
    }

    /**
     * Lets obstacles block segments that hold no place.
     *
     * @param seed 0 for every way in which they can appear; any other number draws one timetable
     * @param occurrences how often they appear, one occurrence after the other
     * @param number how many segments one occurrence blocks at most
     * @param maxTime occurrences start before this many seconds
     * @param maxDuration an occurrence lasts at most this many seconds
     */
    protected final void obstacles(int seed, int occurrences, int number, double maxTime, double maxDuration) {
        obstacles = Obstacles.of(this, seed, occurrences, number, maxTime, maxDuration);
    }

    /** Makes one step. A jam empties the batteries of those who wait in it, and is then a deadlock. */
    protected final void step() {
        if (isFinished()) {
            return;
        }
        if (VeriJ.forall(Machine::isStuck, machines)) {
            VeriJ.assume(VeriJ.exists(Machine::drainsByWaiting, machines));
            VeriJ.event("jam");
            for (Machine machine : machines) {
                if (machine.drainsByWaiting()) {
                    machine.runFlat();
                }
            }
            return;
        }
        if (isAnyReady()) {
            Machine machine = VeriJ.choose("asks for a segment", machines);
            VeriJ.assume(machine.isReady());
            machine.act();
        }
        if (!isAnyReady()) {
            passTime();
        }
    }

    /** Whether every machine has done all its tasks. */
    public final boolean isFinished() {
        return VeriJ.forall(Machine::isDone, machines);
    }

    /** Whether some battery has run out. */
    public final boolean hasFlatBattery() {
        return VeriJ.exists(machine -> machine.isFlat, machines);
    }

    /** Whether a segment holds more machines than its capacity, or than can keep the safe distance on it. */
    public final boolean hasCollision() {
        return VeriJ.exists(machine -> isOverfull(machine.segment), machines);
    }

    /** How many machines are on a segment. */
    public final int occupants(Segment segment) {
        return VeriJ.count(machine -> machine.segment == segment, machines);
    }

    /** Paints the track, the places, the obstacles as X, and the machines by their signs. */
    protected final void paint(Scene scene) {
        for (Segment segment : segments) {
            scene.cell(segment.y, segment.x, segment.place == null ? Colour.GREY : segment.place.kind.colour);
            if (segment.place != null) {
                scene.label(segment.y, segment.x, segment.place.kind.sign);
            } else if (obstacles != null && obstacles.standOn(segment)) {
                scene.label(segment.y, segment.x, "X", Colour.RED);
            }
        }
        for (Machine machine : machines) {
            Segment segment = machine.segment;
            String signs = "";
            for (Machine other : machines) {
                signs += other.segment == segment ? other.sign : "";
            }
            scene.cell(segment.y, segment.x, machine.isFlat || isOverfull(segment) ? Colour.RED : Colour.WHITE);
            scene.label(segment.y, segment.x, occupants(segment) > 3 ? "*" + occupants(segment) : signs);
        }
    }

    boolean isFull(Segment segment) {
        return rules.keepsCapacities() && occupants(segment) >= segment.capacity;
    }

    boolean admits(Machine machine, int wanted) {
        Segment segment = routes.segment(wanted);
        if (isFull(segment) || mayHold(machine, wanted) && holds()) {
            return false;
        }
        return obstacles == null || segment.place != null || !obstacles.block(segment);
    }

    @Controller
    private boolean holds() {
        return VeriJ.NDChoice("hold it back");
    }

    private boolean mayHold(Machine machine, int wanted) {
        if (rules.hold() != Hold.AT_LANES) {
            return rules.hold() == Hold.ANYWHERE;
        }
        return machine.entersLane(wanted) && VeriJ.exists(other -> other != machine && other.isInLane(), machines);
    }

    private boolean isOverfull(Segment segment) {
        int count = occupants(segment);
        boolean isTooShort = count > 1 && !segment.isParking() && count * rules.safeDistance() > segment.length;
        return count > segment.capacity || isTooShort;
    }

    private boolean isAnyReady() {
        return VeriJ.exists(Machine::isReady, machines);
    }

    private void passTime() {
        int ticks = 0;
        for (Machine machine : machines) {
            if (machine.busyFor > 0 && (ticks == 0 || machine.busyFor < ticks)) {
                ticks = machine.busyFor;
            }
        }
        for (Machine machine : machines) {
            machine.busyFor = Math.max(machine.busyFor - ticks, 0);
        }
        if (obstacles != null) {
            obstacles.pass(ticks);
        }
        VeriJ.reward("shift", rules.seconds(ticks));
    }
}
