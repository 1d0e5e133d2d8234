import java.util.ArrayList;
import java.util.List;
import verij.Colour;
import verij.Scene;
import verij.VeriJ;

/** The vehicles on the road, from the entry to the exit. */
class VehiclesSet {
    private final List<Vehicle> vehicles = new ArrayList<>();

    boolean isEmpty() {
        return vehicles.isEmpty();
    }

    int size() {
        return vehicles.size();
    }

    void addVehicle(int lane) {
        vehicles.add(0, new Vehicle(lane));
    }

    void moveEachVehicle() {
        int previousSpeed = 0;
        for (Vehicle vehicle : vehicles) {
            vehicle.xpos += vehicle.xspeed - previousSpeed;
            vehicle.ypos += vehicle.yspeed;
            previousSpeed = vehicle.xspeed;
        }
    }

    /** A negative distance means an overtaking: sink that vehicle to its place. */
    void reorderVehicles() {
        for (int i = 1; i < vehicles.size(); i++) {
            for (int j = i; j > 0 && vehicles.get(j).xpos < 0; j--) {
                Vehicle overtaken = vehicles.get(j);
                Vehicle overtaker = vehicles.get(j - 1);
                int gap = overtaken.xpos;
                overtaken.xpos = overtaker.xpos + gap;
                overtaker.xpos = -gap;
                if (j + 1 < vehicles.size()) {
                    vehicles.get(j + 1).xpos += gap;
                }
                vehicles.set(j, overtaker);
                vehicles.set(j - 1, overtaken);
            }
        }
    }

    void deleteExitVehicles() {
        int position = 0;
        int staying = 0;
        for (Vehicle vehicle : vehicles) {
            position += vehicle.xpos;
            if (position < Highway.LENGTH) {
                staying++;
            }
        }
        while (vehicles.size() > staying) {
            vehicles.remove(vehicles.size() - 1);
        }
    }

    void setUncontrolledIfNone() {
        if (!vehicles.isEmpty() && VeriJ.forall(v -> v.isControlled, vehicles) && VeriJ.NDChoice("lose control")) {
            VeriJ.choose("of vehicle", vehicles).isControlled = false;
        }
    }

    void chooseSpeeds(boolean controlled) {
        for (Vehicle vehicle : vehicles) {
            if (vehicle.isControlled == controlled) {
                vehicle.chooseSpeed();
            }
        }
    }

    boolean isBad() {
        return VeriJ.exists(this::endangersOneAhead, 0, vehicles.size());
    }

    private boolean endangersOneAhead(int i) {
        int gap = 0;
        for (int j = i + 1; j < vehicles.size(); j++) {
            gap += vehicles.get(j).xpos;
            if (vehicles.get(i).dangerZoneOverlaps(vehicles.get(j), gap)) {
                return true;
            }
        }
        return false;
    }

    /** All danger zones first, so that none hides a vehicle. */
    void draw(Scene scene) {
        int position = 0;
        for (int i = 0; i < vehicles.size(); i++) {
            position += vehicles.get(i).xpos;
            vehicles.get(i).drawDangerZone(scene, position, endangersOneAhead(i) ? Colour.RED : Colour.YELLOW);
        }
        position = 0;
        for (int i = 0; i < vehicles.size(); i++) {
            position += vehicles.get(i).xpos;
            vehicles.get(i).draw(scene, position, i);
        }
    }
}
