import verij.*;
import verij.vehicles.Station;

/** A vehicle's place in the network. */
abstract class Node implements Station {
    final Vehicle vehicle;
    /** Whether it broadcasts the warning during the coming second. */
    boolean sending;

    Node(Vehicle vehicle) {
        this.vehicle = vehicle;
    }

    @Override
    public double position() {
        return vehicle.position();
    }

    @Override
    public boolean isSending() {
        return sending;
    }

    /** At least one metre: two antennas are never in the same place. */
    @Override
    public double distanceTo(Station other) {
        return Math.max(Math.abs(position() - other.position()), 1);
    }

    /** A star marks a sender. */
    void draw(Scene scene, int lane, String name) {
        int x = Warning.cell(vehicle.position());
        scene.cell(x, lane, sending ? Colour.YELLOW : Colour.BLUE);
        scene.label(x, lane, sending ? name + "*" : name);
    }
}
