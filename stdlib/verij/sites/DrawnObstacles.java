package verij.sites;

import java.util.ArrayList;
import java.util.List;
import verij.VeriJ;

/** One timetable of obstacles, drawn from a seed. */
final class DrawnObstacles extends Obstacles {
    private record Obstacle(Segment segment, int from, int until) {
    }

    private final List<Obstacle> timetable = new ArrayList<>();
    private long random;
    private int end;
    /** Stops at the end of the last obstacle. */
    private int now;

    DrawnObstacles(List<Segment> segments, int seed, int occurrences, int number, int horizon, int longest) {
        List<Segment> roads = new ArrayList<>(segments);
        roads.removeIf(segment -> segment.place != null);
        random = seed;
        for (int left = occurrences; left > 0 && end < horizon && !roads.isEmpty(); left--) {
            int from = end + below(Math.max((horizon - end) / left, 1));
            end = from + 1 + below(longest);
            for (int more = below(number); more >= 0; more--) {
                timetable.add(new Obstacle(roads.get(below(roads.size())), from, end));
            }
        }
    }

    /** By the linear congruential generator of Knuth's MMIX. */
    private int below(int bound) {
        random = random * 6364136223846793005L + 1442695040888963407L;
        return (int) ((random >>> 33) % bound);
    }

    @Override
    boolean block(Segment segment) {
        return standOn(segment);
    }

    @Override
    boolean standOn(Segment segment) {
        return VeriJ.exists(each -> each.segment() == segment && each.from() <= now && now < each.until(), timetable);
    }

    @Override
    void pass(int ticks) {
        now = Math.min(now + ticks, end);
    }
}
