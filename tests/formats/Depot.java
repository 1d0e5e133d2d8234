import java.util.ArrayList;
import java.util.List;
import verij.*;

/** The files beside this one were written for it by the first release. Changing it would make them stale. */
@Objective(safe = "load() <= 2")
@Property(name = "light", formula = "AG load() <= 2")
public class Depot {
    enum Gate { OPEN, SHUT }

    record Label(char code, Gate gate) { }

    static class Van {
        int parcels;
    }

    static long shifts = -1;

    private final List<Van> vans = new ArrayList<>();
    private Van current;
    private Label label;
    private String status = "new";
    private double wear;

    void transition() {
        switch (VeriJ.random("what", 0, 3)) {
            case 0 -> {
                VeriJ.assume(vans.size() < 2);
                vans.add(current = new Van());
            }
            case 1 -> VeriJ.choose("van", vans).parcels += accept();
            case 2 -> {
                vans.clear();
                current = null;
                shifts = -shifts;
            }
            default -> {
                label = new Label('a', VeriJ.choose("gate", Gate.values()));
                status = "used";
                wear = Math.min(wear + 0.1, 0.2);
            }
        }
    }

    @Controller
    private int accept() {
        return VeriJ.random("parcels", 0, 2);
    }

    int load() {
        int sum = 0;
        for (Van van : vans) {
            sum += van.parcels;
        }
        return sum;
    }
}
