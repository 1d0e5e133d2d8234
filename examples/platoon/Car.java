import verij.vehicles.Kinematics;

/** A car's motion. Its engine and brakes follow a command with a lag. */
class Car {
    static final double LENGTH = 4;
    /** In seconds. */
    static final double LAG = 0.2;
    static final double MAX_ACCELERATION = 3;
    static final double MAX_BRAKING = 8;

    double position;
    double speed;
    double acceleration;
    boolean hasCrashed;

    Car(double position) {
        this.position = position;
    }

    Reading reading() {
        return new Reading(position, speed, acceleration);
    }

    void drive(double command) {
        if (!hasCrashed) {
            double possible = Math.max(-MAX_BRAKING, Math.min(command, MAX_ACCELERATION));
            acceleration += (possible - acceleration) * Platoon.STEP / (LAG + Platoon.STEP);
            // Brakes stop a car, and never reverse it.
            acceleration = Math.max(acceleration, -speed / Platoon.STEP);
            position += Kinematics.displacement(speed, acceleration, Platoon.STEP);
            speed = Math.max(Kinematics.speedAfter(speed, acceleration, Platoon.STEP), 0);
        }
    }

    void crash() {
        hasCrashed = true;
        speed = 0;
        acceleration = 0;
    }
}
