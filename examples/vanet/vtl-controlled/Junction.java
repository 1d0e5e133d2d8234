import verij.*;

/**
 * A crossroad under a virtual traffic light, whose program is left to the controller. In each step the cars move, and
 * then the light is set for the next.
 */
@Objective(safe = "!greensConflict() && !carsCollide() && !someoneStarves()")
@Property(name = "oneGreen", formula = "AG !greensConflict()")
@Property(name = "noCollision", formula = "AG !carsCollide()")
@Property(name = "boundedWait", formula = "AG !someoneStarves()")
@Property(name = "bothServed", formula = "AG ((east.queue > 0 => (AF east.green)) && (north.queue > 0 => (AF north.green)))")
public class Junction {
    static final int MAX_QUEUE = 2;
    /** The steps that the first car of a queue may have to wait. */
    static final int MAX_WAIT = 3;
    /** The most steps that a car needs to get across. */
    static final int SLOWEST = 2;

    private final Road east = new Road("east");
    private final Road north = new Road("north");

    void transition() {
        east.move();
        north.move();
        setLight();
    }

    @Controller
    private void setLight() {
        east.green = VeriJ.NDChoice("green for east");
        north.green = VeriJ.NDChoice("green for north");
    }

    boolean greensConflict() {
        return east.green && north.green;
    }

    boolean carsCollide() {
        return east.crossing > 0 && north.crossing > 0;
    }

    boolean someoneStarves() {
        return east.waited > MAX_WAIT || north.waited > MAX_WAIT;
    }
}
