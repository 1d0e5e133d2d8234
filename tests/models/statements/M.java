import verij.*;

/** Jumps, switches, pattern scopes, constants and strings. */
public class M {
    static final String GREETING = "hi" + 1 + 'x' + 2.0f + true;
    static final int SHIFT;
    static int created;
    static { int sum = 0; for (int i = 0; i < 3; i++) sum += i; SHIFT = sum; }

    enum Gear { LOW(1) { int ratio() { return 10 * teeth; } }, HIGH(2); final int teeth; Gear(int teeth) { this.teeth = teeth; } int ratio() { return teeth; } }
    static class Failure extends IllegalStateException { Failure(int code) { super("code " + code); } }
    static class Early { final int known = 4; int seen = peek(); int later = 9; int peek() { return known + later; } }

    int op, result, s = 50;
    String word = "none";
    Gear gear;

    int patterns(Object o) {
        if (!(o instanceof String s)) return this.s + s;
        return s.length();
    }

    void transition() {
        if (op != 0) return;
        op = VeriJ.random(1, 12);
        int n = VeriJ.random(0, 3);
        switch (op) {
            case 1: outer: inner: for (int i = 0, j = 9; ; i++, j--) { do { if (i == n) break outer; if (j % 2 == 0) continue inner; result += j; } while (false); } break;
            case 2: word = "w" + (n > 1) + n % 2; result = switch (word) { case "wfalse0", "wtrue1" -> 1; case GREETING -> 2; default -> 3; }; break;
            case 3: result = patterns(n == 0 ? "abc" : n); break;
            case 4: result = switch (gear) { case LOW -> 1; case HIGH -> 2; }; break;
            case 5: gear = Gear.values()[n % 2]; result = gear.ratio() + gear.compareTo(Gear.HIGH); word = gear.name(); break;
            case 6: if (n == 2) throw new Failure(n); break;
            case 7: result = new Early().seen + SHIFT + GREETING.length(); break;
            case 8: int shared;
            case 9: shared = n * op; result = shared; break;
            case 10: block: { if (n == 1) break block; result = 5; } break;
            case 11: { int k = 0; while (true) { if (++k * k > n * 400) break; } result = k + created++; } break;
            default: char c = (char) ('a' + n); switch (c) { case 'a': result++; case 'c': result++; break; default: result = c; }
        }
    }
}
