package verij.sites;

import java.util.Arrays;
import verij.VeriJ;

/** Every way in which obstacles can appear. One that no machine meets changes nothing, so each is chosen when met. */
final class AnyObstacles extends Obstacles {
    private final int longest;
    private final Segment[] blocked;
    private int occurrencesLeft;
    /** Ticks during which an occurrence can still start. */
    private int startsWithin;
    /** Ticks by which the present occurrence ends. */
    private int endsWithin;
    private int count;

    AnyObstacles(int occurrences, int number, int horizon, int longest) {
        this.longest = longest;
        blocked = new Segment[number];
        occurrencesLeft = occurrences;
        startsWithin = horizon;
    }

    @Override
    boolean block(Segment segment) {
        if (standOn(segment)) {
            if (VeriJ.NDChoice("the obstacle is still there")) {
                return true;
            }
            clear();
        }
        if (count > 0 && count < blocked.length && VeriJ.NDChoice("a further obstacle is in the way")) {
            blocked[count++] = segment;
            return true;
        }
        if (occurrencesLeft > 0 && VeriJ.NDChoice("an obstacle is in the way")) {
            clear();
            blocked[count++] = segment;
            endsWithin = longest;
            startsWithin = --occurrencesLeft == 0 ? 0 : startsWithin;
            return true;
        }
        return false;
    }

    @Override
    boolean standOn(Segment segment) {
        return VeriJ.exists(each -> each == segment, blocked);
    }

    @Override
    void pass(int ticks) {
        startsWithin = Math.max(startsWithin - ticks, 0);
        if (startsWithin == 0) {
            occurrencesLeft = 0;
        }
        endsWithin -= ticks;
        if (endsWithin <= 0) {
            clear();
        }
    }

    private void clear() {
        Arrays.fill(blocked, null);
        count = 0;
        endsWithin = 0;
    }
}
