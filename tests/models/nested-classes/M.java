import java.util.*;
import java.util.function.*;
import verij.*;

/** Inner, local and anonymous classes, and what they capture. */
public class M {
    int base = 1, result, op;
    private static int hidden = 5;

    static class Parent { private int base = 100; int twice() { return 2 * base; } }

    class Inner extends Parent {
        int own = base + 1;
        class Deeper { int sum() { return base + own + M.this.base + Inner.this.twice(); } }
    }

    class Sub extends Inner { Sub() { base++; } }

    interface Greeter { int greet(int x); default int loudly(int x) { return greet(x) * 10; } static int none() { return -1; } }
    interface Left { default int side() { return 1; } }
    interface Right { default int side() { return 2; } }
    static class Both implements Left, Right { public int side() { return Left.super.side() * 10 + Right.super.side(); } }

    void transition() {
        if (op != 0) return;
        op = VeriJ.random(1, 9);
        int n = VeriJ.random(0, 2);
        class Counter { int count = n; int next() { return count += n + base; } }
        class Fast extends Counter { int next() { return super.next() + n; } }
        record Span(int from, int to) { Span { if (from > to) { int t = from; from = to; to = t; } } Span(int to) { this(1, to); } }
        enum Side { L, R }
        result = switch (op) {
            case 1 -> new Inner().new Deeper().sum();
            case 2 -> new Sub().own + base;
            case 3 -> { Counter c = new Fast(); c.next(); yield c.next(); }
            case 4 -> new Greeter() { int calls; { calls = n; } public int greet(int x) { return x + calls++ + hidden; } }.loudly(n);
            case 5 -> new Span(n).from() * 10 + new Span(n).to();
            case 6 -> new Both().side() + Greeter.none() + Side.valueOf(n == 0 ? "L" : "R").ordinal();
            case 7 -> { IntFunction<IntSupplier> add = a -> () -> a + n + base; base = 7; yield add.apply(3).getAsInt(); }
            case 8 -> { Supplier<Counter> make = Counter::new; yield make.get().next(); }
            default -> new Parent() { int twice() { return super.twice() + n; } }.twice();
        };
    }
}
