import java.util.*;
import verij.*;

/** A size that a field also holds, and one that a loop which is not unrolled takes down to nothing. */
public class M {
    final List<Integer> queue = new ArrayList<>(List.of(1, 2, 3));
    int seen;
    int left = -1;

    static int countDown(int n, List<Integer> list) {
        while (n > 0) {
            n--;
            if (!list.isEmpty()) {
                list.remove(0);
            }
        }
        return list.size();
    }

    void transition() {
        if (VeriJ.NDChoice() && queue.size() < 4) {
            queue.add(1);
        }
        List<Integer> copy = new ArrayList<>(queue);
        copy.removeIf(each -> each == left);
        seen = copy.size();
        if (VeriJ.NDChoice() && seen > 0) {
            copy.remove(0);
            queue.remove(0);
        }
        countDown(seen * 3, new ArrayList<>());
        left = countDown(seen * 3, new ArrayList<>(List.of(1, 2, 3, 4, 5))) + copy.size();
    }
}
