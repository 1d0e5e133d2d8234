import java.util.*;
import verij.*;

/** Keeps its heading for as long as there is something to do that way. */
class Car {
    static final int PLACES = 3;

    enum Heading {
        UP(1), DOWN(-1);

        final int sign;

        Heading(int sign) {
            this.sign = sign;
        }

        Heading opposite() {
            return this == UP ? DOWN : UP;
        }
    }

    final List<Passenger> riders = new ArrayList<>();
    private final List<Floor> floors;
    private Floor here;
    private Heading heading = Heading.UP;
    private boolean open;

    Car(List<Floor> floors) {
        this.floors = floors;
        here = floors.get(0);
    }

    void step() {
        Passenger leaving = firstBoundFor(here);
        boolean canBoard = here.isCalling() && riders.size() < PLACES;
        if (open) {
            if (leaving != null) {
                riders.remove(leaving);
                VeriJ.event("alight");
            } else if (canBoard) {
                riders.add(here.queue.remove());
            } else {
                open = false;
            }
        } else if (leaving != null || canBoard) {
            open = true;
        } else if (hasWork(heading)) {
            here = floors.get(here.number + heading.sign);
        } else if (hasWork(heading.opposite())) {
            heading = heading.opposite();
        }
    }

    private Passenger firstBoundFor(Floor floor) {
        for (Passenger rider : riders) {
            if (rider.destination == floor) {
                return rider;
            }
        }
        return null;
    }

    private boolean hasWork(Heading way) {
        for (Floor floor : floors) {
            boolean liesThatWay = (floor.number - here.number) * way.sign > 0;
            if (liesThatWay && (floor.isCalling() || firstBoundFor(floor) != null)) {
                return true;
            }
        }
        return false;
    }

    boolean carriesSomeoneTo(int number) {
        return firstBoundFor(floors.get(number)) != null;
    }

    boolean isOpenAt(int number) {
        return open && here.number == number;
    }
}
