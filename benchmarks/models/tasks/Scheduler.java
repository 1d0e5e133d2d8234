import java.util.*;
import verij.*;

/**
 * The tasks of an engine controller on one processor, with fixed priorities and pre-emption. A step is a millisecond.
 * The schedule repeats only after the least common multiple of the periods, which is that of 600 and LOG_PERIOD.
 */
@Property(name = "meetsDeadlines", formula = "AG !missedDeadline()")
@Property(name = "canRest", formula = "AG EF isIdle()")
@Property(name = "logsAreWritten", formula = "G (logger.isReady() => F !logger.isReady())")
@Property(name = "alwaysRestsAgain", formula = "nu Z. (([-]Z) && mu V. [-\"idle\"]V)")
public class Scheduler {
    static final int LOG_PERIOD = 100;

    final Task knock = new SporadicTask(12, 1, 2);
    final Task injection = new PeriodicTask(10, 1, 2);
    final Task throttle = new PeriodicTask(25, 2, 4);
    final Task cooling = new PeriodicTask(40, 2, 5);
    final Task diagnosis = new PeriodicTask(60, 3, 6);
    final Task logger = new PeriodicTask(LOG_PERIOD, 4, 8);
    final List<Task> byPriority = List.of(knock, injection, throttle, cooling, diagnosis, logger);

    void transition() {
        byPriority.forEach(Task::tick);
        for (Task task : byPriority) {
            if (task.isReady()) {
                task.run();
                return;
            }
        }
        VeriJ.event("idle");
    }

    boolean isIdle() {
        return !VeriJ.exists(Task::isReady, byPriority);
    }

    boolean missedDeadline() {
        return VeriJ.exists(task -> task.overran, byPriority);
    }
}
