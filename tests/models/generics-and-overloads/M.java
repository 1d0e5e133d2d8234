import java.util.*;
import java.util.function.*;
import verij.*;

/** Which method a call means, and what boxing does on the way. */
public class M {
    int op; long result;

    static class Box<T extends Comparable<T>> {
        T value;
        Box(T value) { this.value = value; }
        <R> R map(Function<? super T, ? extends R> f) { return f.apply(value); }
        boolean above(Box<T> other) { return value.compareTo(other.value) > 0; }
    }

    abstract static class Handler<T> { abstract int handle(T item); int twice(T item) { return handle(item) * 2; } }
    static class Doubler extends Handler<Integer> { int handle(Integer item) { return item * 2; } int handle(String other) { return -1; } }

    static int pick(long x) { return 1; }
    static int pick(Integer x) { return 2; }
    static int pick(Object x) { return 3; }
    static int pick(char x) { return 4; }
    static int pick(int... xs) { return 5 + xs.length; }
    static int total(String label, double... xs) { double sum = 0; for (double x : xs) sum += x; return (int) sum + label.length(); }
    static <T> T last(List<? extends T> items) { return items.get(items.size() - 1); }
    static <A, B> List<B> map(List<A> items, Function<A, B> f) { List<B> out = new ArrayList<>(); for (A a : items) out.add(f.apply(a)); return out; }

    void transition() {
        if (op != 0) return;
        op = VeriJ.random(1, 14);
        int n = VeriJ.random(0, 2);
        Integer boxed = n;
        Character letter = 'a';
        byte small = 3;
        result = switch (op) {
            case 1 -> pick(n) * 1000 + pick(boxed) * 100 + pick("s") * 10 + pick('c');
            case 2 -> pick() * 100 + pick(n, n) * 10 + pick(small);
            case 3 -> total("ab", n, 1.5, 2L) + total("");
            case 4 -> new Box<>(n).map(v -> v * 3L);
            case 5 -> new Box<>(n).above(new Box<>(1)) ? 1 : 0;
            case 6 -> new Doubler().twice(n) + new Doubler().handle("x");
            case 7 -> last(map(List.of(1, n), v -> v + 0.5)).longValue();
            case 8 -> { boxed++; boxed *= 3; letter++; yield boxed + letter; }
            case 9 -> { Object o = n > 0 ? (Object) 1L : (Object) 1; yield o.equals(1) ? 1 : o instanceof Long l ? l + 5 : 0; }
            case 10 -> { Object o = true ? n : 'a'; yield o instanceof Integer ? 1 : 2; }
            case 11 -> { Integer none = n == 0 ? null : boxed; yield none + 1; }
            case 12 -> { BinaryOperator<Integer> f = Integer::sum; yield f.andThen(v -> v * 2).apply(n, 4); }
            case 13 -> { Object[] things = new Integer[1]; things[0] = n == 2 ? "s" : boxed; yield things.length; }
            default -> { var rows = new int[n + 1][2]; rows[n][1] = 4; IntFunction<int[]> make = int[]::new; yield rows.length + rows[0][1] + make.apply(n).length; }
        };
    }
}
