// The boxes of java.lang, in VeriJ. The compiler boxes and unboxes through the field `value`.
package java.lang;

public abstract class Number {
    public abstract int intValue();
    public abstract long longValue();
    public abstract float floatValue();
    public abstract double doubleValue();
    public byte byteValue() { return (byte) intValue(); }
    public short shortValue() { return (short) intValue(); }
}

public final class Boolean implements Comparable<Boolean> {
    public static final Boolean TRUE = true;
    public static final Boolean FALSE = false;
    private boolean value;

    private Boolean() { }

    public static Boolean valueOf(boolean a) { return a; }
    public static String toString(boolean a) { return "" + a; }
    public static int compare(boolean a, boolean b) { return a == b ? 0 : a ? 1 : -1; }
    public int compareTo(Boolean other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Boolean box && value == box.value; }
    public String toString() { return "" + value; }
    public boolean booleanValue() { return value; }
    public static boolean logicalAnd(boolean a, boolean b) { return a & b; }
    public static boolean logicalOr(boolean a, boolean b) { return a | b; }
    public static boolean logicalXor(boolean a, boolean b) { return a ^ b; }
}

public final class Character implements Comparable<Character> {
    public static final char MIN_VALUE = 0;
    public static final char MAX_VALUE = 0xFFFF;
    public static final int SIZE = 16;
    public static final int BYTES = 2;
    private char value;

    private Character() { }

    public static Character valueOf(char a) { return a; }
    public static String toString(char a) { return "" + a; }
    public static int compare(char a, char b) { return a - b; }
    public int compareTo(Character other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Character box && value == box.value; }
    public String toString() { return "" + value; }
    public char charValue() { return value; }
    public static boolean isDigit(char a) { return ascii(a) >= '0' && a <= '9'; }
    public static boolean isUpperCase(char a) { return ascii(a) >= 'A' && a <= 'Z'; }
    public static boolean isLowerCase(char a) { return ascii(a) >= 'a' && a <= 'z'; }
    public static boolean isLetter(char a) { return isUpperCase(a) || isLowerCase(a); }
    public static boolean isLetterOrDigit(char a) { return isLetter(a) || isDigit(a); }
    public static char toUpperCase(char a) { return isLowerCase(a) ? (char) (a - 32) : a; }
    public static char toLowerCase(char a) { return isUpperCase(a) ? (char) (a + 32) : a; }

    private static char ascii(char a) {
        if (a > 127) Errors.refuse("classifying a character beyond ASCII", "compare it with the characters you expect");
        return a;
    }
}

public final class Byte extends Number implements Comparable<Byte> {
    public static final byte MIN_VALUE = -128;
    public static final byte MAX_VALUE = 127;
    public static final int SIZE = 8;
    public static final int BYTES = 1;
    private byte value;

    private Byte() { }

    public static Byte valueOf(byte a) { return a; }
    public static String toString(byte a) { return "" + a; }
    public static int compare(byte a, byte b) { return a - b; }
    public int compareTo(Byte other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Byte box && value == box.value; }
    public String toString() { return "" + value; }
    public int intValue() { return (int) value; }
    public long longValue() { return (long) value; }
    public float floatValue() { return (float) value; }
    public double doubleValue() { return (double) value; }
    public static int toUnsignedInt(byte a) { return a & 0xFF; }
}

public final class Short extends Number implements Comparable<Short> {
    public static final short MIN_VALUE = -32768;
    public static final short MAX_VALUE = 32767;
    public static final int SIZE = 16;
    public static final int BYTES = 2;
    private short value;

    private Short() { }

    public static Short valueOf(short a) { return a; }
    public static String toString(short a) { return "" + a; }
    public static int compare(short a, short b) { return a - b; }
    public int compareTo(Short other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Short box && value == box.value; }
    public String toString() { return "" + value; }
    public int intValue() { return (int) value; }
    public long longValue() { return (long) value; }
    public float floatValue() { return (float) value; }
    public double doubleValue() { return (double) value; }
    public static int toUnsignedInt(short a) { return a & 0xFFFF; }
}

public final class Integer extends Number implements Comparable<Integer> {
    public static final int MIN_VALUE = 0x80000000;
    public static final int MAX_VALUE = 0x7FFFFFFF;
    public static final int SIZE = 32;
    public static final int BYTES = 4;
    private int value;

    private Integer() { }

    public static Integer valueOf(int a) { return a; }
    public static String toString(int a) { return "" + a; }
    public static int compare(int a, int b) { return a < b ? -1 : a > b ? 1 : 0; }
    public int compareTo(Integer other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Integer box && value == box.value; }
    public String toString() { return "" + value; }
    public int intValue() { return value; }
    public long longValue() { return (long) value; }
    public float floatValue() { return (float) value; }
    public double doubleValue() { return (double) value; }
    public static int sum(int a, int b) { return a + b; }
    public static int min(int a, int b) { return Math.min(a, b); }
    public static int max(int a, int b) { return Math.max(a, b); }
    public static long toUnsignedLong(int a) { return a & 0xFFFFFFFFL; }
    public static int signum(int a) { return compare(a, 0); }
    public static int lowestOneBit(int a) { return a & -a; }
    public static int highestOneBit(int a) { return a & MIN_VALUE >>> numberOfLeadingZeros(a); }
    public static int numberOfTrailingZeros(int a) { return bitCount(~a & a - 1); }

    public static int numberOfLeadingZeros(int a) {
        for (int distance = 1; distance < SIZE; distance *= 2) a |= a >>> distance;
        return SIZE - bitCount(a);
    }

    public static int bitCount(int a) {
        int count = 0;
        for (int i = 0; i < SIZE; i++) count += a >>> i & 1;
        return count;
    }
}

public final class Long extends Number implements Comparable<Long> {
    public static final long MIN_VALUE = 0x8000000000000000L;
    public static final long MAX_VALUE = 0x7FFFFFFFFFFFFFFFL;
    public static final int SIZE = 64;
    public static final int BYTES = 8;
    private long value;

    private Long() { }

    public static Long valueOf(long a) { return a; }
    public static String toString(long a) { return "" + a; }
    public static int compare(long a, long b) { return a < b ? -1 : a > b ? 1 : 0; }
    public int compareTo(Long other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Long box && value == box.value; }
    public String toString() { return "" + value; }
    public int intValue() { return (int) value; }
    public long longValue() { return value; }
    public float floatValue() { return (float) value; }
    public double doubleValue() { return (double) value; }
    public static long sum(long a, long b) { return a + b; }
    public static long min(long a, long b) { return Math.min(a, b); }
    public static long max(long a, long b) { return Math.max(a, b); }
    public static int signum(long a) { return compare(a, 0); }
    public static long lowestOneBit(long a) { return a & -a; }
    public static long highestOneBit(long a) { return a & MIN_VALUE >>> numberOfLeadingZeros(a); }
    public static int numberOfTrailingZeros(long a) { return bitCount(~a & a - 1); }

    public static int numberOfLeadingZeros(long a) {
        for (int distance = 1; distance < SIZE; distance *= 2) a |= a >>> distance;
        return SIZE - bitCount(a);
    }

    public static int bitCount(long a) {
        int count = 0;
        for (int i = 0; i < SIZE; i++) count += a >>> i & 1;
        return count;
    }
}

public final class Float extends Number implements Comparable<Float> {
    public static final float MIN_VALUE = 0x1p-149f;
    public static final float MIN_NORMAL = 0x1p-126f;
    public static final float MAX_VALUE = 0x1.fffffep127f;
    public static final float POSITIVE_INFINITY = 1f / 0;
    public static final float NEGATIVE_INFINITY = -1f / 0;
    public static final float NaN = 0f / 0;
    public static final int SIZE = 32;
    public static final int BYTES = 4;
    private float value;

    private Float() { }

    public static Float valueOf(float a) { return a; }
    public static String toString(float a) { return "" + a; }
    public static int compare(float a, float b) { return Double.compare(a, b); }
    public int compareTo(Float other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Float box && compare(value, box.value) == 0; }
    public String toString() { return "" + value; }
    public int intValue() { return (int) value; }
    public long longValue() { return (long) value; }
    public float floatValue() { return value; }
    public double doubleValue() { return (double) value; }
    public static float sum(float a, float b) { return a + b; }
    public static float min(float a, float b) { return Math.min(a, b); }
    public static float max(float a, float b) { return Math.max(a, b); }
    public static boolean isNaN(float a) { return a != a; }
    public static boolean isInfinite(float a) { return Math.abs(a) == POSITIVE_INFINITY; }
    public static boolean isFinite(float a) { return Math.abs(a) <= MAX_VALUE; }
    public boolean isNaN() { return isNaN(value); }
    public boolean isInfinite() { return isInfinite(value); }
}

public final class Double extends Number implements Comparable<Double> {
    public static final double MIN_VALUE = 0x1p-1074;
    public static final double MIN_NORMAL = 0x1p-1022;
    public static final double MAX_VALUE = 0x1.fffffffffffffp1023;
    public static final double POSITIVE_INFINITY = 1d / 0;
    public static final double NEGATIVE_INFINITY = -1d / 0;
    public static final double NaN = 0d / 0;
    public static final int SIZE = 64;
    public static final int BYTES = 8;
    private double value;

    private Double() { }

    public static Double valueOf(double a) { return a; }
    public static String toString(double a) { return "" + a; }
    public static int compare(double a, double b) { return a < b ? -1 : a > b ? 1 : tie(a, b); }
    public int compareTo(Double other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Double box && compare(value, box.value) == 0; }
    public String toString() { return "" + value; }
    public int intValue() { return (int) value; }
    public long longValue() { return (long) value; }
    public float floatValue() { return (float) value; }
    public double doubleValue() { return value; }
    public static double sum(double a, double b) { return a + b; }
    public static double min(double a, double b) { return Math.min(a, b); }
    public static double max(double a, double b) { return Math.max(a, b); }
    public static boolean isNaN(double a) { return a != a; }
    public static boolean isInfinite(double a) { return Math.abs(a) == POSITIVE_INFINITY; }
    public static boolean isFinite(double a) { return Math.abs(a) <= MAX_VALUE; }
    public boolean isNaN() { return isNaN(value); }
    public boolean isInfinite() { return isInfinite(value); }
    public static native long doubleToLongBits(double a);

    /** -0.0 comes before 0.0, and NaN last. */
    private static int tie(double a, double b) { return Long.compare(doubleToLongBits(a), doubleToLongBits(b)); }
}
