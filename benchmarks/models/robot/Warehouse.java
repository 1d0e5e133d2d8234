import verij.*;

/**
 * A robot takes a parcel across a warehouse, between pillars, while a worker wanders about. Its wheels may slip, and
 * each move may break its drive. Which way it goes is left open.
 */
public class Warehouse {
    /** Cells along each wall: a multiple of 3, which suits the pillars. */
    static final int SIZE = 6;
    static final double SLIPS = 0.1, BREAKS = 0.002;

    enum Direction {
        NORTH(0, 1), EAST(1, 0), SOUTH(0, -1), WEST(-1, 0);

        final int dx, dy;

        Direction(int dx, int dy) {
            this.dx = dx;
            this.dy = dy;
        }
    }

    record Cell(int x, int y) {
        boolean isFree() {
            boolean isPillar = x % 3 == 1 && y % 3 == 1;
            return x >= 0 && x < SIZE && y >= 0 && y < SIZE && !isPillar;
        }

        /** Whoever walks into a wall or a pillar stays in place. */
        Cell towards(Direction direction) {
            Cell next = new Cell(x + direction.dx, y + direction.dy);
            return next.isFree() ? next : this;
        }
    }

    static final Cell DOCK = new Cell(SIZE - 1, SIZE - 1);

    Cell robot = new Cell(0, 0);
    Cell worker = new Cell(SIZE - 1, 0);
    boolean broken;

    void transition() {
        if (isOver()) {
            return;
        }
        Direction heading = VeriJ.choose("heading", Direction.values());
        VeriJ.reward("energy", heading == Direction.NORTH ? 2 : 1); // the floor slopes
        switch (VeriJ.weighted("drive", 1 - SLIPS - BREAKS, SLIPS, BREAKS)) {
            case 0 -> robot = robot.towards(heading);
            case 2 -> broken = true;
            default -> { }
        }
        worker = worker.towards(Direction.values()[VeriJ.uniform("worker", 0, 3)]);
    }

    boolean collided() {
        return robot.equals(worker);
    }

    boolean delivered() {
        return robot.equals(DOCK);
    }

    boolean isOver() {
        return broken || collided() || delivered();
    }
}
