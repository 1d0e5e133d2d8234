import java.util.Arrays;
import verij.*;

/**
 * News of black ice spreads along a convoy by gossip. In each slot one car, drawn at random, wakes up. The leader may
 * notice the ice; any car may hear of it from a neighbour, tire of repeating it, and at last forget it.
 */
public class Convoy {
    static final int CARS = 6;
    static final double NOTICES = 0.3, HEARS = 0.8, TIRES = 0.15, FORGETS = 0.1;

    enum Status { UNAWARE, TELLING, SILENT }

    final Status[] cars = new Status[CARS];

    Convoy() {
        Arrays.fill(cars, Status.UNAWARE);
    }

    void transition() {
        int car = VeriJ.uniform("car", 0, CARS - 1);
        cars[car] = switch (cars[car]) {
            case UNAWARE -> learns(car) ? Status.TELLING : Status.UNAWARE;
            case TELLING -> {
                VeriJ.reward("messages", 1);
                yield VeriJ.flip("tires", TIRES) ? Status.SILENT : Status.TELLING;
            }
            case SILENT -> VeriJ.flip("forgets", FORGETS) ? Status.UNAWARE : Status.SILENT;
        };
    }

    private boolean learns(int car) {
        if (car == 0 && VeriJ.flip("notices", NOTICES)) {
            return true;
        }
        for (int neighbour : new int[] {car - 1, car + 1}) {
            if (isTelling(neighbour) && VeriJ.flip("hears", HEARS)) {
                return true;
            }
        }
        return false;
    }

    boolean isTelling(int car) {
        return car >= 0 && car < CARS && cars[car] == Status.TELLING;
    }

    int aware() {
        return VeriJ.count(status -> status != Status.UNAWARE, cars);
    }

    boolean lastKnows() {
        return cars[CARS - 1] != Status.UNAWARE;
    }

    /** Some have heard, but nobody passes it on. */
    boolean hasDiedOut() {
        return aware() > 0 && !VeriJ.exists(this::isTelling, 0, CARS);
    }
}
