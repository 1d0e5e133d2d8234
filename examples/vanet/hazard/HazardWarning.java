import java.util.ArrayList;
import java.util.List;
import verij.*;

/**
 * Hazard dissemination by a road-side unit (RSU). The RSU keeps greeting the vehicles in its range
 * to learn who drives which way. Vehicles that meet the hazard report it; the first report starts a
 * timer, and if by its end half of the likely witnesses agree, the RSU warns everybody.
 */
@Property(name = "warnsOnlyOnceVerified", formula = "!rsu.isWarning() W rsu.verified")
@Property(name = "ignoresDuplicates", formula = "G !rsu.hasDuplicateReports()")
@Property(name = "everyoneIsWarned", formula = "G (rsu.verified => F allWarned())")
public class HazardWarning {
    static final int VEHICLES = 3;
    /** Messages that a channel holds. With 1, the protocol can deadlock. */
    static final int CAPACITY = 2;
    /** Ticks for which the RSU collects reports. */
    static final int END_TIMER = 2;
    /** How many times a witness sends its report, since reports get lost. */
    static final int REPEATS = 2;
    static final Bug BUG = Bug.NONE;

    private final RoadSideUnit rsu = new RoadSideUnit();
    private final List<Vehicle> vehicles = new ArrayList<>();
    private final List<Agent> agents = new ArrayList<>();

    HazardWarning() {
        for (int id = 0; id < VEHICLES; id++) {
            Direction direction = id % 2 == 0 ? Direction.TOWARDS_HAZARD : Direction.OPPOSITE;
            Contact contact = rsu.connect();
            vehicles.add(new Vehicle(direction, contact.downlink, contact.uplink));
        }
        agents.add(rsu);
        agents.addAll(vehicles);
    }

    void transition() {
        VeriJ.choose("process", agents).step();
    }

    boolean allWarned() {
        return VeriJ.forall(vehicle -> vehicle.warned, vehicles);
    }
}
