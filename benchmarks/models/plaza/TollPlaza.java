import verij.*;

/**
 * Cars come up a ramp, join the shorter of two toll lanes, and merge again behind the booths. A full queue holds up
 * the one before it, and the automatic barrier jams now and then. Rates are per minute.
 */
public class TollPlaza {
    static final int ROOM = 4;
    static final double ARRIVAL = 5, JAM = 0.05, REPAIR = 0.5;

    static class Stage {
        final double rate;
        int cars;

        Stage(double rate) {
            this.rate = rate;
        }

        boolean isFull() {
            return cars == ROOM;
        }

        double rateInto(Stage next) {
            return cars > 0 && !next.isFull() ? rate : 0;
        }

        void passTo(Stage next) {
            cars--;
            next.cars++;
        }
    }

    final Stage ramp = new Stage(9), staffed = new Stage(2.5), automatic = new Stage(4), merge = new Stage(7);
    boolean jammed;

    void transition() {
        Stage lane = staffed.cars < automatic.cars ? staffed : automatic;
        int event = VeriJ.race(
                ramp.isFull() ? 0 : ARRIVAL,
                ramp.rateInto(lane),
                staffed.rateInto(merge),
                jammed ? 0 : automatic.rateInto(merge),
                merge.cars > 0 ? merge.rate : 0,
                jammed ? REPAIR : JAM);
        switch (event) {
            case 0 -> ramp.cars++;
            case 1 -> ramp.passTo(lane);
            case 2 -> staffed.passTo(merge);
            case 3 -> automatic.passTo(merge);
            case 4 -> {
                merge.cars--;
                VeriJ.reward("served", 1);
            }
            default -> jammed = !jammed;
        }
    }

    int cars() {
        return ramp.cars + staffed.cars + automatic.cars + merge.cars;
    }
}
