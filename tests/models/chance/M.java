import verij.*;

/** Only outcomes of positive probability happen, and bad arguments are errors. */
public class M {
    int op, result;
    double level = 0.5;

    void transition() {
        if (op != 0) {
            level = Math.min(level * 1.5, 2);
            return;
        }
        op = VeriJ.uniform(1, 5);
        int n = VeriJ.uniform(0, 3);
        switch (op) {
            case 1 -> result = VeriJ.flip(n / 2.0) ? 1 : 0;
            case 2 -> result = VeriJ.weighted(n, 0, 3 - n, n - 1 + level);
            case 3 -> result = VeriJ.weighted(new double[n]);
            case 4 -> result = VeriJ.uniform(1, n);
            default -> level = -0.0 * n;
        }
    }
}
