import verij.*;

/** A road section whose vehicles obey a controller, all but at most one. */
@Property(name = "noCrash", formula = "AG !isBad()")
@Property(name = "canEmpty", formula = "AG EF vehicles.isEmpty()")
@Objective(safe = "!isBad()")
public class Highway {
    static final int LANES = 2;
    static final int LENGTH = 6;
    static final int MIN_SPEED = 1;
    static final int MAX_SPEED = 2;
    /** A lane admits a vehicle once more than this many steps have passed since its last. */
    static final int MIN_DELAY = 3;
    /** Whether the uncontrolled vehicle may change lanes. */
    static final boolean SWERVES = false;

    private final VehiclesSet vehicles = new VehiclesSet();
    private final Delays delays = new Delays();

    void transition() {
        vehicles.moveEachVehicle();
        vehicles.reorderVehicles();
        playEnvironment();
        playController();
        delays.updateDelay();
    }

    private void playEnvironment() {
        addNewVehicles();
        vehicles.deleteExitVehicles();
        vehicles.setUncontrolledIfNone();
        vehicles.chooseSpeeds(false);
    }

    @Controller
    private void playController() {
        vehicles.chooseSpeeds(true);
    }

    private void addNewVehicles() {
        for (int lane = 0; lane < LANES; lane++) {
            if (delays.canAddVehicle(lane) && VeriJ.NDChoice("add a vehicle on lane " + lane)) {
                vehicles.addVehicle(lane);
                delays.reset(lane);
            }
        }
    }

    boolean isBad() {
        return vehicles.isBad();
    }

    void draw(Scene scene) {
        scene.box(0, 0, LENGTH, LANES, Colour.GREY);
        vehicles.draw(scene);
    }
}
