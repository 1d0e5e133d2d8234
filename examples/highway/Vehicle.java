import verij.Colour;
import verij.Scene;
import verij.VeriJ;

class Vehicle {
    /** Distance ahead of the previous vehicle in the list, or of the entry for the first. */
    int xpos;
    int ypos;
    int xspeed;
    int yspeed;
    boolean isControlled = true;

    Vehicle(int lane) {
        ypos = lane;
        xspeed = VeriJ.random("entry speed", Highway.MIN_SPEED, Highway.MAX_SPEED);
    }

    void chooseSpeed() {
        xspeed = VeriJ.random("speed", Math.max(xspeed - 1, Highway.MIN_SPEED), Math.min(xspeed + 1, Highway.MAX_SPEED));
        yspeed = 0;
        if (isControlled || Highway.SWERVES) {
            yspeed = VeriJ.random("lane change", ypos > 0 ? -1 : 0, ypos < Highway.LANES - 1 ? 1 : 0);
        }
    }

    /** Whether the cells that the two sweep in the next step meet, the other being {@code gap} ahead. */
    boolean dangerZoneOverlaps(Vehicle ahead, int gap) {
        return gap <= xspeed && lowLane() <= ahead.highLane() && ahead.lowLane() <= highLane();
    }

    void drawDangerZone(Scene scene, int position, Colour colour) {
        scene.box(position, lowLane(), xspeed + 1, highLane() - lowLane() + 1, colour);
    }

    void draw(Scene scene, int position, int number) {
        scene.cell(position, ypos, isControlled ? Colour.BLUE : Colour.PURPLE);
        scene.label(position, ypos, isControlled ? "[" + number + "]" : "<" + number + ">");
    }

    private int lowLane() {
        return ypos + Math.min(yspeed, 0);
    }

    private int highLane() {
        return ypos + Math.max(yspeed, 0);
    }
}
