import java.util.*;
import verij.*;

/** People queue on the floors of a building, and one lift sweeps up and down to serve them. */
@Property(name = "neverOverloaded", formula = "AG car.riders.size() <= Car.PLACES")
@Property(name = "canEmpty", formula = "AG EF people() == 0")
@Property(name = "reachesTop", formula = "G (car.carriesSomeoneTo(TOP) => F car.isOpenAt(TOP))")
@Property(name = "endlessService", formula = "nu Z. mu V. ((<\"alight\">Z) || <->V)")
public class Building {
    static final int FLOORS = 4;
    static final int TOP = FLOORS - 1;
    /** How many can be waiting or riding at once. */
    static final int PEOPLE = 3;

    final List<Floor> floors = new ArrayList<>();
    final Car car;

    Building() {
        for (int number = 0; number < FLOORS; number++) {
            floors.add(new Floor(number));
        }
        car = new Car(floors);
    }

    void transition() {
        if (people() < PEOPLE && VeriJ.NDChoice("someone comes")) {
            Floor origin = VeriJ.choose("from", floors);
            Floor destination = VeriJ.choose("to", floors);
            VeriJ.assume(origin != destination);
            origin.queue.add(new Passenger(destination));
        } else {
            car.step();
        }
    }

    int people() {
        int total = car.riders.size();
        for (Floor floor : floors) {
            total += floor.queue.size();
        }
        return total;
    }
}
