import verij.*;

/**
 * A car follows a truck, and knows by radio where the next oncoming car is and how fast it goes. The controller decides
 * when to pull out and whether to abort; the oncoming driver may speed up. A step is one second, lengths are metres,
 * and speeds are metres a second.
 */
@Objective(safe = "!crashed()")
@Property(name = "noCrash", formula = "AG !crashed()")
@Property(name = "ends", formula = "AF isOver()")
public class Manoeuvre {
    static final int TRUCK_SPEED = 15;
    static final int TOP_SPEED = 24;
    static final int LEAST_SPEED = 7;
    static final int ACCELERATION = 3;
    static final int BRAKING = 4;
    /** The car fits into its own lane when its front is this far behind the truck's, or this far ahead of it. */
    static final int ROOM_BEHIND = 25;
    static final int ROOM_AHEAD = 10;

    /** The oncoming car starts at one of GAPS distances, and at any of its speeds. */
    static final int NEAREST = 100;
    static final int GAPS = 16;
    static final int GAP_SPACING = 20;
    static final int ONCOMING_SLOWEST = 16;
    static final int ONCOMING_FASTEST = 28;
    static final int ONCOMING_ACCELERATION = 2;
    /** Whether the oncoming driver speeds up by chance, with probability SPEED_UP each second, or at will. */
    static final boolean BY_CHANCE = false;
    static final double SPEED_UP = 0.3;

    enum Phase { FOLLOWING, PASSING, ABORTING, AHEAD, WAITED, CRASHED }

    private Phase phase = Phase.FOLLOWING;
    private int speed = TRUCK_SPEED;
    /** Of the car's front over the truck's. */
    private int lead = -ROOM_BEHIND;
    /** Between the car and the oncoming one. */
    private int gap = NEAREST + GAP_SPACING * VeriJ.random("gap", 0, GAPS - 1);
    private int oncoming = ONCOMING_SLOWEST + ONCOMING_ACCELERATION
        * VeriJ.random("oncoming speed", 0, (ONCOMING_FASTEST - ONCOMING_SLOWEST) / ONCOMING_ACCELERATION);

    void transition() {
        if (isOver()) {
            return;
        }
        decide();
        if (oncoming < ONCOMING_FASTEST && oncomingSpeedsUp()) {
            oncoming = Math.min(oncoming + ONCOMING_ACCELERATION, ONCOMING_FASTEST);
        }
        drive();
    }

    @Controller
    private void decide() {
        if (phase == Phase.FOLLOWING && VeriJ.NDChoice("pull out")) {
            phase = Phase.PASSING;
        } else if (phase == Phase.PASSING && VeriJ.NDChoice("abort")) {
            phase = Phase.ABORTING;
        }
    }

    private boolean oncomingSpeedsUp() {
        return BY_CHANCE ? VeriJ.flip("speeds up", SPEED_UP) : VeriJ.NDChoice("speeds up");
    }

    private void drive() {
        speed = switch (phase) {
            case PASSING -> Math.min(speed + ACCELERATION, TOP_SPEED);
            case ABORTING -> Math.max(speed - BRAKING, LEAST_SPEED);
            default -> TRUCK_SPEED;
        };
        lead += speed - TRUCK_SPEED;
        gap -= speed + oncoming;
        if (gap <= 0) {
            end(phase == Phase.FOLLOWING ? Phase.WAITED : Phase.CRASHED);
        } else if (phase == Phase.PASSING && lead >= ROOM_AHEAD) {
            end(Phase.AHEAD);
        } else if (phase == Phase.ABORTING && lead <= -ROOM_BEHIND) {
            phase = Phase.FOLLOWING;
            speed = TRUCK_SPEED;
            lead = -ROOM_BEHIND;
        }
    }

    /** Only the outcome matters from here on. */
    private void end(Phase outcome) {
        phase = outcome;
        speed = lead = gap = oncoming = 0;
    }

    boolean crashed() {
        return phase == Phase.CRASHED;
    }

    boolean hasOvertaken() {
        return phase == Phase.AHEAD;
    }

    boolean isOver() {
        return crashed() || hasOvertaken() || phase == Phase.WAITED;
    }
}
