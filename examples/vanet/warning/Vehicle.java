import verij.VeriJ;
import verij.vehicles.*;

/** Drives by the Intelligent Driver Model, as on a free road unless it brakes for the animal. */
class Vehicle {
    private final Idm driver;
    private final boolean eastbound;
    /** Metres from the end of the road at which it entered. */
    int travelled;
    int speed;
    boolean expectsAnimal;

    private Vehicle(Idm driver, boolean eastbound, int travelled) {
        this.driver = driver;
        this.eastbound = eastbound;
        this.travelled = travelled;
        speed = VeriJ.random("initial speed", 0, topSpeed());
    }

    static Vehicle car(boolean eastbound) {
        return new Vehicle(Idm.car(Warning.CAR_SPEED), eastbound, 1);
    }

    static Vehicle truck(int start) {
        return new Vehicle(Idm.truck(Warning.TRUCK_SPEED), true, start);
    }

    boolean hasLeft() {
        return travelled == Warning.ROAD;
    }

    /** Whether it stands before the animal, and will stay there. */
    boolean hasStopped() {
        return expectsAnimal && speed == 0 && acceleration() <= 0;
    }

    /** Whether braking at so many m/s^2 from now on would stop it before the animal. */
    boolean canStop(double braking) {
        return travelled + Kinematics.brakingDistance(speed, braking) < Warning.ANIMAL;
    }

    int position() {
        return eastbound ? travelled : Warning.ROAD - travelled;
    }

    double acceleration() {
        int gap = Warning.ANIMAL - travelled;
        return expectsAnimal && gap > 0 ? driver.acceleration(speed, 0, gap) : driver.freeAcceleration(speed);
    }

    /** Drives for one second and returns the metres covered. */
    int drive() {
        double acceleration = acceleration();
        int metres = Math.min(Kinematics.nextMetres(speed, acceleration), Warning.ROAD - travelled);
        travelled += metres;
        speed = Kinematics.nextSpeed(speed, acceleration, topSpeed());
        return metres;
    }

    private int topSpeed() {
        return (int) driver.desiredSpeed();
    }
}
