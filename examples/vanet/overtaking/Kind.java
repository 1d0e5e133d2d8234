import verij.vehicles.Idm;

enum Kind {
    CAR(4, Idm.car(Overtaking.CAR_SPEED)),
    TRUCK(14, Idm.truck(Overtaking.TRUCK_SPEED));

    /** In metres. */
    final int length;
    final Idm driver;

    Kind(int length, Idm driver) {
        this.length = length;
        this.driver = driver;
    }

    int topSpeed() {
        return (int) driver.desiredSpeed();
    }
}
