import verij.*;

/** A leader and its followers, steered over a network by one controller. A step is a tenth of a second. */
@Property(name = "keepsGaps", formula = "P=? [G[300,400] gapsWithin(0.15)]")
public class Platoon {
    static final int FOLLOWERS = 3;
    /** How the leader drives: see {@link Driver}. */
    static final int MODE = 0;

    static final Attack ATTACK = Attack.SENSOR;
    /** The attacked car; the leader is 0. */
    static final int TARGET = 1;
    /** The attack's amplitude, in m/s^2. */
    static final double A = 0.08;
    /** In seconds. */
    static final double ATTACK_TIME = 30;

    static final int STEPS_PER_SECOND = 10;
    static final double STEP = 1.0 / STEPS_PER_SECOND;

    final Driver driver = new Driver();
    final Car[] cars = new Car[FOLLOWERS + 1];
    final Link[] links = new Link[FOLLOWERS + 1];
    int steps;

    public Platoon() {
        assert TARGET >= 0 && TARGET <= FOLLOWERS : "TARGET is not one of the cars";
        for (int i = 0; i <= FOLLOWERS; i++) {
            cars[i] = new Car(-i * (Car.LENGTH + Cacc.GAP));
            links[i] = new Link(cars[i].reading());
        }
    }

    double time() {
        return (double) steps / STEPS_PER_SECOND;
    }

    /** From the front of car i to the front of the one ahead. */
    double distance(int i) {
        return cars[i - 1].position - cars[i].position;
    }

    /** Whether every gap differs from the wanted one by less than this share of it. */
    boolean gapsWithin(double share) {
        return VeriJ.forall(i -> Math.abs(distance(i) - Car.LENGTH - Cacc.GAP) < share * Cacc.GAP, 1, FOLLOWERS + 1);
    }

    boolean hasCrashed() {
        return VeriJ.exists(car -> car.hasCrashed, cars);
    }

    boolean isAttacked() {
        return ATTACK != Attack.NONE && time() > ATTACK_TIME;
    }

    Attack attackOn(int i) {
        return i == TARGET && isAttacked() ? ATTACK : Attack.NONE;
    }

    void transition() {
        if (steps == 0) {
            driver.pickStyle();
        }
        Reading[] heard = new Reading[FOLLOWERS + 1];
        for (int i = 0; i <= FOLLOWERS; i++) {
            links[i].send(attackOn(i).reported(cars[i].reading(), time() - ATTACK_TIME));
            heard[i] = links[i].receive();
        }
        for (int i = 0; i <= FOLLOWERS; i++) {
            double wanted = i == 0 ? driver.acceleration(time()) : Cacc.acceleration(heard[i], heard[i - 1], heard[0]);
            cars[i].drive(attackOn(i).applied(wanted));
        }
        for (int i = 1; i <= FOLLOWERS; i++) {
            if (distance(i) <= Car.LENGTH) {
                cars[i].crash();
                cars[i - 1].crash();
            }
        }
        steps++;
    }
}
