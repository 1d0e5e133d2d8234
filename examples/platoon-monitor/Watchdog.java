import verij.*;

/** The five properties of FORESEEN's report D4.1, for logs with ten rows a second. Run it with verij monitor. */
@Property(name = "P1", formula = "G !staysTooClose()")
@Property(name = "P2", formula = "G !closesInAfterStraying()")
@Property(name = "P3", formula = "G !slowsWithoutBraking()")
@Property(name = "P4", formula = "G !(H<=10 !accelerateTogether())")
@Property(name = "P5", formula = "G !someoneJerksAlone()")
public class Watchdog {
    static final int FOLLOWERS = 3;
    /** The distance below which it is critically low, in metres. */
    static final double CRITICAL = 12;
    /** In m/s^2: what counts as a change of a follower's own (P2), as out of step (P4) and as sudden (P5). */
    static final double STRAY = 0.1;
    static final double SPREAD = 0.7;
    static final double JERK = 0.25;
    /** For how many rows a change of acceleration can be blamed. */
    static final int BLAME = 100;

    final Track leader = new Track(0);
    final Follower[] followers = new Follower[FOLLOWERS];

    class Follower extends Track {
        int rowsTooClose;
        /** Counts down from the last time that it accelerated as the leader had not. */
        int blame;

        Follower(int number) {
            super(number);
        }

        Track ahead() {
            return number == 1 ? leader : followers[number - 2];
        }

        @Override
        void read() {
            super.read();
            double distance = VeriJ.uniformReal("Distance" + number, -1e6, 1e6);
            rowsTooClose = distance < CRITICAL ? rowsTooClose + 1 : 0;
            blame = strayFrom(leader) > STRAY ? BLAME : Math.max(blame - 1, 0);
        }
    }

    public Watchdog() {
        for (int i = 0; i < FOLLOWERS; i++) {
            followers[i] = new Follower(i + 1);
        }
    }

    void transition() {
        leader.read();
        for (Follower follower : followers) {
            follower.read();
        }
    }

    boolean staysTooClose() {
        return VeriJ.exists(car -> car.rowsTooClose > 5, followers);
    }

    boolean closesInAfterStraying() {
        return VeriJ.exists(car -> car.blame > 0 && car.rowsTooClose > 0, followers);
    }

    boolean slowsWithoutBraking() {
        return leader.slowsWithoutBraking || VeriJ.exists(car -> car.slowsWithoutBraking, followers);
    }

    boolean accelerateTogether() {
        return VeriJ.forall(car -> car.strayFrom(leader) <= SPREAD, followers);
    }

    boolean someoneJerksAlone() {
        return VeriJ.exists(car -> car.jerkBeside(leader) > JERK && car.jerkBeside(car.ahead()) > JERK, followers);
    }
}
