// java.util.function, in VeriJ.
package java.util.function;

public interface Predicate<T> {
    boolean test(T a);
    default Predicate<T> and(Predicate<? super T> other) { return a -> test(a) && other.test(a); }
    default Predicate<T> or(Predicate<? super T> other) { return a -> test(a) || other.test(a); }
    default Predicate<T> negate() { return a -> !test(a); }
    static <T> Predicate<T> not(Predicate<? super T> other) { return a -> !other.test(a); }
    static <T> Predicate<T> isEqual(Object value) { return a -> java.util.Objects.equals(value, a); }
}

public interface BiPredicate<T, U> {
    boolean test(T a, U b);
    default BiPredicate<T, U> and(BiPredicate<T, U> other) { return (a, b) -> test(a, b) && other.test(a, b); }
    default BiPredicate<T, U> or(BiPredicate<T, U> other) { return (a, b) -> test(a, b) || other.test(a, b); }
    default BiPredicate<T, U> negate() { return (a, b) -> !test(a, b); }
}

public interface Function<T, R> {
    R apply(T a);
    default <V> Function<T, V> andThen(Function<? super R, V> after) { return a -> after.apply(apply(a)); }
    default <V> Function<V, R> compose(Function<V, ? extends T> before) { return a -> apply(before.apply(a)); }
    static <T> Function<T, T> identity() { return a -> a; }
}

public interface BiFunction<T, U, R> {
    R apply(T a, U b);
    default <V> BiFunction<T, U, V> andThen(Function<? super R, V> after) { return (a, b) -> after.apply(apply(a, b)); }
}

public interface UnaryOperator<T> extends Function<T, T> {
    static <T> UnaryOperator<T> identity() { return a -> a; }
}

public interface BinaryOperator<T> extends BiFunction<T, T, T> { }

public interface Consumer<T> {
    void accept(T a);
    default Consumer<T> andThen(Consumer<? super T> after) { return a -> { accept(a); after.accept(a); }; }
}

public interface BiConsumer<T, U> {
    void accept(T a, U b);
    default BiConsumer<T, U> andThen(BiConsumer<T, U> after) { return (a, b) -> { accept(a, b); after.accept(a, b); }; }
}

public interface Supplier<T> { T get(); }

public interface BooleanSupplier { boolean getAsBoolean(); }

public interface IntPredicate {
    boolean test(int a);
    default IntPredicate and(IntPredicate other) { return a -> test(a) && other.test(a); }
    default IntPredicate or(IntPredicate other) { return a -> test(a) || other.test(a); }
    default IntPredicate negate() { return a -> !test(a); }
}

public interface IntUnaryOperator {
    int applyAsInt(int a);
    default IntUnaryOperator andThen(IntUnaryOperator after) { return a -> after.applyAsInt(applyAsInt(a)); }
    default IntUnaryOperator compose(IntUnaryOperator before) { return before.andThen(this); }
    static IntUnaryOperator identity() { return a -> a; }
}

public interface IntConsumer {
    void accept(int a);
    default IntConsumer andThen(IntConsumer after) { return a -> { accept(a); after.accept(a); }; }
}

public interface IntBinaryOperator { int applyAsInt(int a, int b); }
public interface IntSupplier { int getAsInt(); }
public interface IntFunction<R> { R apply(int a); }
public interface ToIntFunction<T> { int applyAsInt(T a); }
public interface ToIntBiFunction<T, U> { int applyAsInt(T a, U b); }
public interface ObjIntConsumer<T> { void accept(T a, int b); }
public interface IntToLongFunction { long applyAsLong(int a); }
public interface IntToDoubleFunction { double applyAsDouble(int a); }

public interface LongPredicate {
    boolean test(long a);
    default LongPredicate and(LongPredicate other) { return a -> test(a) && other.test(a); }
    default LongPredicate or(LongPredicate other) { return a -> test(a) || other.test(a); }
    default LongPredicate negate() { return a -> !test(a); }
}

public interface LongUnaryOperator {
    long applyAsLong(long a);
    default LongUnaryOperator andThen(LongUnaryOperator after) { return a -> after.applyAsLong(applyAsLong(a)); }
    default LongUnaryOperator compose(LongUnaryOperator before) { return before.andThen(this); }
    static LongUnaryOperator identity() { return a -> a; }
}

public interface LongConsumer {
    void accept(long a);
    default LongConsumer andThen(LongConsumer after) { return a -> { accept(a); after.accept(a); }; }
}

public interface LongBinaryOperator { long applyAsLong(long a, long b); }
public interface LongSupplier { long getAsLong(); }
public interface LongFunction<R> { R apply(long a); }
public interface ToLongFunction<T> { long applyAsLong(T a); }
public interface ToLongBiFunction<T, U> { long applyAsLong(T a, U b); }
public interface ObjLongConsumer<T> { void accept(T a, long b); }
public interface LongToIntFunction { int applyAsInt(long a); }
public interface LongToDoubleFunction { double applyAsDouble(long a); }

public interface DoublePredicate {
    boolean test(double a);
    default DoublePredicate and(DoublePredicate other) { return a -> test(a) && other.test(a); }
    default DoublePredicate or(DoublePredicate other) { return a -> test(a) || other.test(a); }
    default DoublePredicate negate() { return a -> !test(a); }
}

public interface DoubleUnaryOperator {
    double applyAsDouble(double a);
    default DoubleUnaryOperator andThen(DoubleUnaryOperator after) { return a -> after.applyAsDouble(applyAsDouble(a)); }
    default DoubleUnaryOperator compose(DoubleUnaryOperator before) { return before.andThen(this); }
    static DoubleUnaryOperator identity() { return a -> a; }
}

public interface DoubleConsumer {
    void accept(double a);
    default DoubleConsumer andThen(DoubleConsumer after) { return a -> { accept(a); after.accept(a); }; }
}

public interface DoubleBinaryOperator { double applyAsDouble(double a, double b); }
public interface DoubleSupplier { double getAsDouble(); }
public interface DoubleFunction<R> { R apply(double a); }
public interface ToDoubleFunction<T> { double applyAsDouble(T a); }
public interface ToDoubleBiFunction<T, U> { double applyAsDouble(T a, U b); }
public interface ObjDoubleConsumer<T> { void accept(T a, double b); }
public interface DoubleToIntFunction { int applyAsInt(double a); }
public interface DoubleToLongFunction { long applyAsLong(double a); }
