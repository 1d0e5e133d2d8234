import verij.*;

/** Peterson's filter lock (1981). A process passes N - 1 levels, each of which holds back the last one to come. */
@Property(name = "exclusion", formula = "AG inside() <= 1")
@Property(name = "canEnter", formula = "AG EF isInside(0)")
@Property(name = "progress", formula = "G (level[0] > 0 => F inside() > 0)")
@Property(name = "alternation", formula = "AG [\"enter\"] nu Z. (([\"enter\"]false) && [-\"leave\"]Z)")
public class FilterLock {
    static final int N = 3;
    static final int IDLE = 0, YIELDING = 1, WAITING = 2, INSIDE = 3;

    final int[] phase = new int[N];
    final int[] level = new int[N];
    final int[] victim = new int[N];

    void transition() {
        int me = VeriJ.random("process", 0, N - 1);
        switch (phase[me]) {
            case IDLE -> climb(me);
            case YIELDING -> {
                victim[level[me]] = me;
                phase[me] = WAITING;
            }
            case WAITING -> {
                VeriJ.assume(victim[level[me]] != me || isAhead(me));
                if (level[me] < N - 1) {
                    climb(me);
                } else {
                    phase[me] = INSIDE;
                    VeriJ.event("enter");
                }
            }
            default -> {
                level[me] = 0;
                phase[me] = IDLE;
                VeriJ.event("leave");
            }
        }
    }

    private void climb(int me) {
        level[me]++;
        phase[me] = YIELDING;
    }

    private boolean isAhead(int me) {
        for (int other = 0; other < N; other++) {
            if (other != me && level[other] >= level[me]) {
                return false;
            }
        }
        return true;
    }

    boolean isInside(int process) {
        return phase[process] == INSIDE;
    }

    int inside() {
        return VeriJ.count(this::isInside, 0, N);
    }
}
