// The part of java.lang that models may use, in VeriJ. The compiler implements the native methods.
package java.lang;

import java.util.function.Consumer;

public class Object {
    public boolean equals(Object other) { return this == other; }
    public native String toString();
}

final class Errors {
    /** Ends the step with an error of the model, without the cost of creating an exception. */
    static native void raise(String exception, String message);
    static native void refuse(String what, String remedy);
    static native void checkIndex(int index, int length, String exception);
}

public interface Runnable { void run(); }

public interface Cloneable { }

public interface Comparable<T> { int compareTo(T other); }

public interface Iterable<T> {
    default void forEach(Consumer<? super T> action) { for (T each : this) action.accept(each); }
}

public abstract class Enum<E extends Enum<E>> implements Comparable<E> {
    private String name;
    private int ordinal;

    public final String name() { return name; }
    public final int ordinal() { return ordinal; }
    public String toString() { return name; }
    public final int compareTo(E other) { return ordinal - other.ordinal(); }
}

public final class String implements Comparable<String> {
    private String() { }

    public static String valueOf(Object value) { return value == null ? "null" : value.toString(); }
    public static String format(String format, Object... values) { return formatWith(format, texts(values)); }
    public String toString() { return this; }
    public boolean equals(Object other) { return other instanceof String text && compareTo(text) == 0; }
    public boolean isEmpty() { return length() == 0; }
    public native int length();
    public native int compareTo(String other);

    static native String formatWith(String format, String[] values);

    static String[] texts(Object[] values) {
        String[] texts = new String[values.length];
        for (int i = 0; i < values.length; i++) texts[i] = valueOf(values[i]);
        return texts;
    }

    /** For a switch on a string. */
    int placeAmong(String[] cases) {
        for (int i = 0; i < cases.length; i++) if (equals(cases[i])) return i;
        return -1;
    }
}

public final class System {
    public static final PrintStream out = new PrintStream();
    public static final PrintStream err = out;

    private System() { }

    public static void arraycopy(Object source, int from, Object target, int to, int length) {
        if (from < 0 || to < 0 || length < 0 || length > lengthOf(source) - from || length > lengthOf(target) - to) {
            Errors.raise("ArrayIndexOutOfBoundsException", "arraycopy goes beyond an array");
        }
        copy(source, from, target, to, length);
    }

    private static native int lengthOf(Object array);
    private static native void copy(Object source, int from, Object target, int to, int length);
}

final class PrintStream {
    public void print(Object value) { write(String.valueOf(value)); }
    public void println(Object value) { write(value + "\n"); }
    public void println() { write("\n"); }
    public void printf(String format, Object... values) { write(String.format(format, values)); }

    private static native void write(String text);
}

public final class Math {
    public static final double PI = 3.141592653589793;
    public static final double E = 2.718281828459045;

    private Math() { }

    public static native int min(int a, int b);
    public static native long min(long a, long b);
    public static native float min(float a, float b);
    public static native double min(double a, double b);
    public static native int max(int a, int b);
    public static native long max(long a, long b);
    public static native float max(float a, float b);
    public static native double max(double a, double b);
    public static int abs(int a) { return a < 0 ? -a : a; }
    public static long abs(long a) { return a < 0 ? -a : a; }
    public static native float abs(float a);
    public static native double abs(double a);
    public static native double floor(double a);
    public static native double ceil(double a);
    public static native double rint(double a);
    public static native double sqrt(double a);
    public static native double cbrt(double a);
    public static native double pow(double a, double b);
    public static native double exp(double a);
    public static native double expm1(double a);
    public static native double log(double a);
    public static native double log10(double a);
    public static native double log1p(double a);
    public static native double sin(double a);
    public static native double cos(double a);
    public static native double tan(double a);
    public static native double asin(double a);
    public static native double acos(double a);
    public static native double atan(double a);
    public static native double atan2(double a, double b);
    public static native double sinh(double a);
    public static native double cosh(double a);
    public static native double tanh(double a);
    public static native double hypot(double a, double b);
    public static double toRadians(double a) { return a * 0.017453292519943295; }
    public static double toDegrees(double a) { return a * 57.29577951308232; }
    public static double signum(double a) { return a > 0 ? 1 : a < 0 ? -1 : a; }
    public static float signum(float a) { return a > 0 ? 1 : a < 0 ? -1 : a; }
    public static double copySign(double a, double b) { return b < 0 || 1 / b < 0 ? -abs(a) : abs(a); }
    public static float copySign(float a, float b) { return b < 0 || 1 / b < 0 ? -abs(a) : abs(a); }
    public static long round(double a) { return (long) halfUp(a); }
    public static int round(float a) { return (int) halfUp(a); }
    public static int floorDiv(int a, int b) { return a % b != 0 && a < 0 != b < 0 ? a / b - 1 : a / b; }
    public static long floorDiv(long a, long b) { return a % b != 0 && a < 0 != b < 0 ? a / b - 1 : a / b; }
    public static int floorMod(int a, int b) { return a % b != 0 && a < 0 != b < 0 ? a % b + b : a % b; }
    public static int floorMod(long a, int b) { return (int) floorMod(a, (long) b); }
    public static long floorMod(long a, long b) { return a % b != 0 && a < 0 != b < 0 ? a % b + b : a % b; }
    public static int toIntExact(long a) { return (int) exact(a, (int) a == a); }
    public static int addExact(int a, int b) { return toIntExact((long) a + b); }
    public static long addExact(long a, long b) { return exact(a + b, ((a ^ a + b) & (b ^ a + b)) >= 0); }
    public static int subtractExact(int a, int b) { return toIntExact((long) a - b); }
    public static long subtractExact(long a, long b) { return exact(a - b, ((a ^ b) & (a ^ a - b)) >= 0); }
    public static int multiplyExact(int a, int b) { return toIntExact((long) a * b); }
    public static long multiplyExact(long a, long b) {
        return exact(a * b, b == 0 || a * b / b == a && (a != Long.MIN_VALUE || b != -1));
    }
    public static int negateExact(int a) { return subtractExact(0, a); }
    public static long negateExact(long a) { return subtractExact(0, a); }
    public static int incrementExact(int a) { return addExact(a, 1); }
    public static long incrementExact(long a) { return addExact(a, 1); }
    public static int decrementExact(int a) { return addExact(a, -1); }
    public static long decrementExact(long a) { return addExact(a, -1); }

    private static double halfUp(double a) { return a - floor(a) >= 0.5 ? floor(a) + 1 : floor(a); }

    private static long exact(long result, boolean fits) {
        if (!fits) Errors.raise("ArithmeticException", "overflow");
        return result;
    }
}
