import verij.VeriJ;

/** The leader's driver. Accelerations are in m/s^2 and times in seconds. */
class Driver {
    static final double START = 10;
    static final double CYCLE = 20;

    double push;
    double swing;
    /** Of the swinging, in radians a second. */
    double frequency;

    /** Each run has a driver of its own. */
    void pickStyle() {
        push = VeriJ.uniformReal("push", 1.7, 2);
        swing = VeriJ.uniformReal("swing", 0.3, 0.8);
        frequency = VeriJ.uniformReal("frequency", 0.5, 0.628);
    }

    double acceleration(double time) {
        return switch (Platoon.MODE) {
            case 0 -> time < START ? push : swinging(time - START);
            case 1 -> time < START ? push * time / START : swinging(time - START);
            case 2 -> cycling(time % CYCLE);
            default -> throw new IllegalArgumentException("MODE must be 0, 1 or 2");
        };
    }

    double swinging(double time) {
        return swing * Math.sin(frequency * time);
    }

    /** Speeds up, swings and brakes. */
    double cycling(double time) {
        return time < 7 ? push / 2 : time < 17 ? swinging(time - 7) : -push / 2;
    }
}
