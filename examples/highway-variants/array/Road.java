import verij.*;

/** The highway with an array and a count in place of the list, shifted and sorted by hand. */
@Property(name = "noCrash", formula = "AG !isBad()")
@Objective(safe = "!isBad()")
public class Road {
    static final int LANES = 2;
    static final int LENGTH = 6;
    static final int MIN_SPEED = 1;
    static final int MAX_SPEED = 2;
    static final int MIN_DELAY = 3;
    static final boolean SWERVES = false;

    static class Car {
        int position;
        int lane;
        int speed;
        int drift;
        boolean obeys = true;
    }

    private final Car[] cars = new Car[LANES * (LENGTH / (MIN_SPEED * (MIN_DELAY + 1)) + 2)];
    private int count;
    private final int[] waited = new int[LANES];

    void transition() {
        for (int i = 0; i < count; i++) {
            cars[i].position += cars[i].speed;
            cars[i].lane += cars[i].drift;
        }
        sort();
        for (int lane = 0; lane < LANES; lane++) {
            if (waited[lane] > MIN_DELAY && VeriJ.NDChoice("a car enters lane " + lane)) {
                enter(lane);
            }
            waited[lane] = Math.min(waited[lane] + 1, MIN_DELAY + 1);
        }
        while (count > 0 && cars[count - 1].position >= LENGTH) {
            cars[--count] = null;
        }
        if (count > 0 && VeriJ.forall(i -> cars[i].obeys, 0, count) && VeriJ.NDChoice("lose control")) {
            cars[VeriJ.random("of car", 0, count - 1)].obeys = false;
        }
        steer(false);
        control();
    }

    private void sort() {
        for (int i = 1; i < count; i++) {
            Car moved = cars[i];
            int j = i;
            while (j > 0 && cars[j - 1].position > moved.position) {
                cars[j] = cars[j - 1];
                j--;
            }
            cars[j] = moved;
        }
    }

    private void enter(int lane) {
        for (int j = count; j > 0; j--) {
            cars[j] = cars[j - 1];
        }
        cars[0] = new Car();
        cars[0].lane = lane;
        cars[0].speed = VeriJ.random("entry speed", MIN_SPEED, MAX_SPEED);
        count++;
        waited[lane] = 0;
    }

    @Controller
    private void control() {
        steer(true);
    }

    private void steer(boolean obeying) {
        for (int i = 0; i < count; i++) {
            Car car = cars[i];
            if (car.obeys == obeying) {
                car.speed = VeriJ.random("speed", Math.max(car.speed - 1, MIN_SPEED), Math.min(car.speed + 1, MAX_SPEED));
                car.drift = 0;
                if (obeying || SWERVES) {
                    car.drift = VeriJ.random("lane change", car.lane > 0 ? -1 : 0, car.lane < LANES - 1 ? 1 : 0);
                }
            }
        }
    }

    boolean isBad() {
        for (int i = 0; i < count; i++) {
            for (int j = i + 1; j < count; j++) {
                Car a = cars[i];
                Car b = cars[j];
                boolean lanesMeet = a.lane + Math.min(a.drift, 0) <= b.lane + Math.max(b.drift, 0)
                    && b.lane + Math.min(b.drift, 0) <= a.lane + Math.max(a.drift, 0);
                if (b.position - a.position <= a.speed && lanesMeet) {
                    return true;
                }
            }
        }
        return false;
    }
}
