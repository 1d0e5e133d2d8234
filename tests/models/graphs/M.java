import java.util.*;
import verij.*;

/** Cycles, back pointers and objects of several classes that share one another. */
public class M {
    static class Link { Link previous, next; Tag tag; }
    static class Tag { Link owner; boolean[] marks = new boolean[1]; }

    Link ring;
    Tag loose;

    int size() {
        int n = 0;
        for (Link each = ring; each != null && (n == 0 || each != ring); each = each.next) n++;
        return n;
    }

    void transition() {
        switch (VeriJ.random(0, 4)) {
            case 0 -> {
                VeriJ.assume(size() < 3);
                Link made = new Link();
                made.next = ring == null ? made : ring;
                made.previous = ring == null ? made : ring.previous;
                made.previous.next = made;
                made.next.previous = made;
                ring = made;
            }
            case 1 -> ring = ring == null ? null : ring.next;
            case 2 -> {
                VeriJ.assume(ring != null && loose == null);
                loose = ring.tag = new Tag();
                loose.owner = ring;
            }
            case 3 -> { if (loose != null) loose.marks[0] = true; }
            default -> { ring = null; loose = null; }
        }
    }
}
