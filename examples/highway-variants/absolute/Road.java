import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import verij.*;

/** The highway with positions counted from the entry, and the list kept in order by the JDK's methods. */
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
        int speed = VeriJ.random("entry speed", MIN_SPEED, MAX_SPEED);
        int drift;
        boolean obeys = true;

        Car(int lane) {
            this.lane = lane;
        }

        void steer() {
            speed = VeriJ.random("speed", Math.max(speed - 1, MIN_SPEED), Math.min(speed + 1, MAX_SPEED));
            drift = obeys || SWERVES ? VeriJ.random("lane change", lane > 0 ? -1 : 0, lane < LANES - 1 ? 1 : 0) : 0;
        }

        boolean endangers(Car ahead) {
            return ahead.position - position <= speed
                && Math.min(lane, lane + drift) <= Math.max(ahead.lane, ahead.lane + ahead.drift)
                && Math.min(ahead.lane, ahead.lane + ahead.drift) <= Math.max(lane, lane + drift);
        }
    }

    private final List<Car> cars = new ArrayList<>();
    private final int[] waited = new int[LANES];

    void transition() {
        for (Car car : cars) {
            car.position += car.speed;
            car.lane += car.drift;
        }
        cars.sort(Comparator.comparingInt(car -> car.position));
        for (int lane = 0; lane < LANES; lane++) {
            if (waited[lane] > MIN_DELAY && VeriJ.NDChoice("a car enters lane " + lane)) {
                cars.add(0, new Car(lane));
                waited[lane] = 0;
            }
            waited[lane] = Math.min(waited[lane] + 1, MIN_DELAY + 1);
        }
        cars.removeIf(car -> car.position >= LENGTH);
        if (!cars.isEmpty() && VeriJ.forall(car -> car.obeys, cars) && VeriJ.NDChoice("lose control")) {
            VeriJ.choose("of car", cars).obeys = false;
        }
        steer(false);
        control();
    }

    @Controller
    private void control() {
        steer(true);
    }

    private void steer(boolean obeying) {
        for (Car car : cars) {
            if (car.obeys == obeying) {
                car.steer();
            }
        }
    }

    boolean isBad() {
        return VeriJ.exists(i -> VeriJ.exists(j -> cars.get(i).endangers(cars.get(j)), i + 1, cars.size()), 0, cars.size());
    }
}
