import verij.*;

/** Paints the crossroad, with the number of cars on each lane and a light before each approach. */
record Picture(Scene scene) {
    private static final int CENTRE = 3;

    /** The arm leads away from the centre in the direction (dx, dy). */
    void arm(Arm arm, int dx, int dy, boolean green) {
        int x = CENTRE + CENTRE * dx;
        int y = CENTRE + CENTRE * dy;
        scene.label(x + dy, y - dx, " " + arm.approach.cars);
        scene.cell(x + dy - dx, y - dx - dy, green ? Colour.GREEN : Colour.RED);
        scene.label(x - dy, y + dx, " " + arm.exit.cars);
        scene.cell(x, y, Colour.GREY);
        scene.cell(x - dx, y - dy, Colour.GREY);
    }

    void timer(int ticks) {
        scene.label(CENTRE, CENTRE, "t" + ticks);
    }
}
