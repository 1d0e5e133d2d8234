// The part of java.util that models may use, in VeriJ. The compiler implements the native methods.
package java.util;

import java.util.function.*;

public interface Collection<E> extends Iterable<E> {
    int size();
    boolean isEmpty();
    boolean add(E element);
    boolean addAll(Collection<? extends E> others);
    boolean contains(Object element);
    boolean containsAll(Collection<?> others);
    boolean remove(Object element);
    boolean removeAll(Collection<?> others);
    boolean retainAll(Collection<?> others);
    boolean removeIf(Predicate<? super E> filter);
    void clear();
}

public interface List<E> extends Collection<E> {
    E get(int index);
    E set(int index, E element);
    void add(int index, E element);
    boolean addAll(int index, Collection<? extends E> others);
    E remove(int index);
    int indexOf(Object element);
    int lastIndexOf(Object element);
    void replaceAll(UnaryOperator<E> operator);
    void sort(Comparator<? super E> order);

    static <E> List<E> of(E... elements) {
        ImmutableList<E> list = new ImmutableList<>();
        for (E each : elements) list.append(Objects.requireNonNull(each));
        return list;
    }

    static <E> List<E> copyOf(Collection<? extends E> elements) {
        if (elements instanceof ImmutableList<E> same) return same;
        ImmutableList<E> list = new ImmutableList<>();
        for (E each : elements) list.append(Objects.requireNonNull(each));
        return list;
    }
}

public interface Queue<E> extends Collection<E> {
    boolean offer(E element);
    E remove();
    E poll();
    E element();
    E peek();
}

public interface Deque<E> extends Queue<E> {
    void addFirst(E element);
    void addLast(E element);
    boolean offerFirst(E element);
    boolean offerLast(E element);
    E removeFirst();
    E removeLast();
    E pollFirst();
    E pollLast();
    E getFirst();
    E getLast();
    E peekFirst();
    E peekLast();
    void push(E element);
    E pop();
}

abstract class Sequence<E> implements Collection<E> {
    public native int size();
    /** A constant that the size cannot exceed, so that a loop from the end can be unrolled. */
    native int bound();
    native E at(int index);
    native void put(int index, E element);
    native void insert(int index, E element);
    native void delete(int index);
    /** Like insert and delete, it makes a running for-each throw. */
    native void truncate(int size);

    /** Throws if the collection is immutable. */
    void change() { }
    final void append(E element) { insert(size(), element); }
    public boolean isEmpty() { return size() == 0; }
    public boolean contains(Object element) { return find(element) >= 0; }
    public boolean removeAll(Collection<?> others) { return removeIf(others::contains); }
    public boolean retainAll(Collection<?> others) { return removeIf(each -> !others.contains(each)); }
    public void clear() { change(); truncate(0); }
    public boolean add(E element) { change(); append(element); return true; }

    public boolean addAll(Collection<? extends E> others) {
        change();
        Sequence<E> source = (Sequence<E>) others;
        int count = source.size();
        for (int i = 0; i < count; i++) add(source.at(i));
        if (this instanceof List) truncate(size());
        return count > 0;
    }

    int find(Object element) {
        for (int i = 0; i < size(); i++) if (Objects.equals(element, at(i))) return i;
        return -1;
    }

    public boolean containsAll(Collection<?> others) {
        for (Object each : others) if (!contains(each)) return false;
        return true;
    }

    public boolean remove(Object element) {
        change();
        for (int i = 0; i < size(); i++) if (Objects.equals(element, at(i))) { delete(i); return true; }
        return false;
    }

    public boolean removeIf(Predicate<? super E> filter) {
        change();
        int before = size();
        boolean[] doomed = new boolean[bound()];
        int place = 0;
        for (E each : this) {
            doomed[place++] = filter.test(each);
            requireSize(before);
        }
        for (int i = doomed.length - 1; i >= 0; i--) if (doomed[i]) delete(i);
        return size() < before;
    }

    public void forEach(Consumer<? super E> action) {
        int before = size();
        for (E each : this) action.accept(each);
        requireSize(before);
    }

    /** For-each misses a removal that brings the end up to its cursor; the bulk methods do not. */
    final void requireSize(int size) {
        if (size() != size) Errors.raise("ConcurrentModificationException", "the list changed meanwhile");
    }

    public String toString() {
        String text = "[";
        for (int i = 0; i < size(); i++) text += (i > 0 ? ", " : "") + at(i);
        return text + "]";
    }
}

abstract class IndexedSequence<E> extends Sequence<E> implements List<E> {
    public E get(int index) { Errors.checkIndex(index, size(), "IndexOutOfBoundsException"); return at(index); }
    public E set(int index, E element) { change(); E old = get(index); put(index, element); return old; }
    public E remove(int index) { change(); E old = get(index); delete(index); return old; }
    public int indexOf(Object element) { return find(element); }

    public void add(int index, E element) {
        change();
        Errors.checkIndex(index, size() + 1, "IndexOutOfBoundsException");
        insert(index, element);
    }

    public boolean addAll(int index, Collection<? extends E> others) {
        change();
        Errors.checkIndex(index, size() + 1, "IndexOutOfBoundsException");
        for (E each : new ArrayList<E>(others)) insert(index++, each);
        truncate(size());
        return !others.isEmpty();
    }

    public int lastIndexOf(Object element) {
        for (int i = bound() - 1; i >= 0; i--) if (i < size() && Objects.equals(element, at(i))) return i;
        return -1;
    }

    public void replaceAll(UnaryOperator<E> operator) {
        change();
        int before = size();
        int place = 0;
        for (E each : this) {
            E replacement = operator.apply(each);
            requireSize(before);
            put(place++, replacement);
        }
        truncate(size());
    }

    /** Insertion sort, which is stable, as Java's is. */
    public void sort(Comparator<? super E> order) {
        change();
        Comparator<? super E> used = order == null ? Comparator.naturalOrder() : order;
        for (int i = 1; i < size(); i++) {
            for (int j = i; j > 0 && used.compare(at(j), at(j - 1)) < 0; j--) {
                E later = at(j);
                put(j, at(j - 1));
                put(j - 1, later);
            }
        }
        truncate(size());
    }

    public boolean equals(Object other) {
        if (!(other instanceof List<?> list) || list.size() != size()) return false;
        for (int i = 0; i < size(); i++) if (!Objects.equals(at(i), list.get(i))) return false;
        return true;
    }
}

public class ArrayList<E> extends IndexedSequence<E> {
    public ArrayList() { }
    public ArrayList(int room) { if (room < 0) Errors.raise("IllegalArgumentException", "Illegal Capacity: " + room); }
    public ArrayList(Collection<? extends E> elements) { for (E each : elements) append(each); }
}

final class ImmutableList<E> extends IndexedSequence<E> {
    void change() { Errors.raise("UnsupportedOperationException", "a list from List.of cannot change"); }
    int find(Object element) { return super.find(Objects.requireNonNull(element)); }
    public int lastIndexOf(Object element) { return super.lastIndexOf(Objects.requireNonNull(element)); }

    public E get(int index) {
        // The JDK keeps one or two elements in fields, and any other number in an array.
        if (size() != 1 && size() != 2) Errors.checkIndex(index, size(), "ArrayIndexOutOfBoundsException");
        return super.get(index);
    }
}

public class ArrayDeque<E> extends Sequence<E> implements Deque<E> {
    public ArrayDeque() { }
    public ArrayDeque(int room) { }
    public ArrayDeque(Collection<? extends E> elements) { addAll(elements); }

    public void addFirst(E element) { insert(0, Objects.requireNonNull(element)); }
    public void addLast(E element) { append(Objects.requireNonNull(element)); }
    public boolean add(E element) { addLast(element); return true; }
    public boolean offer(E element) { return add(element); }
    public boolean offerLast(E element) { return add(element); }
    public boolean offerFirst(E element) { addFirst(element); return true; }
    public void push(E element) { addFirst(element); }
    public E getFirst() { requireElement(); return at(0); }
    public E getLast() { requireElement(); return at(size() - 1); }
    public E removeFirst() { E first = getFirst(); delete(0); return first; }
    public E removeLast() { E last = getLast(); truncate(size() - 1); return last; }
    public E peekFirst() { return isEmpty() ? null : at(0); }
    public E peekLast() { return isEmpty() ? null : at(size() - 1); }
    public E pollFirst() { return isEmpty() ? null : removeFirst(); }
    public E pollLast() { return isEmpty() ? null : removeLast(); }
    public E element() { return getFirst(); }
    public E peek() { return peekFirst(); }
    public E remove() { return removeFirst(); }
    public E pop() { return removeFirst(); }
    public E poll() { return pollFirst(); }

    private void requireElement() { if (isEmpty()) Errors.raise("NoSuchElementException", "the deque is empty"); }
}

public interface Comparator<T> {
    int compare(T a, T b);

    default Comparator<T> reversed() { return (a, b) -> compare(b, a); }
    default Comparator<T> thenComparingInt(ToIntFunction<? super T> key) { return then(comparingInt(key)); }
    default Comparator<T> thenComparingLong(ToLongFunction<? super T> key) { return then(comparingLong(key)); }
    default Comparator<T> thenComparingDouble(ToDoubleFunction<? super T> key) { return then(comparingDouble(key)); }
    default Comparator<T> thenComparing(Comparator<? super T> next) { return then(next); }
    default <U> Comparator<T> thenComparing(Function<? super T, U> key) { return then(comparing(key)); }
    static <T> Comparator<T> naturalOrder() { return (a, b) -> ((Comparable<T>) a).compareTo(b); }
    static <T> Comparator<T> reverseOrder() { return (a, b) -> ((Comparable<T>) b).compareTo(a); }
    static <T, U> Comparator<T> comparing(Function<? super T, U> key) { return comparing(key, naturalOrder()); }

    default <U> Comparator<T> thenComparing(Function<? super T, U> key, Comparator<? super U> order) {
        return then(comparing(key, order));
    }

    static <T, U> Comparator<T> comparing(Function<? super T, U> key, Comparator<? super U> order) {
        return (a, b) -> order.compare(key.apply(a), key.apply(b));
    }

    static <T> Comparator<T> comparingInt(ToIntFunction<? super T> key) {
        return (a, b) -> Integer.compare(key.applyAsInt(a), key.applyAsInt(b));
    }

    static <T> Comparator<T> comparingLong(ToLongFunction<? super T> key) {
        return (a, b) -> Long.compare(key.applyAsLong(a), key.applyAsLong(b));
    }

    static <T> Comparator<T> comparingDouble(ToDoubleFunction<? super T> key) {
        return (a, b) -> Double.compare(key.applyAsDouble(a), key.applyAsDouble(b));
    }

    private Comparator<T> then(Comparator<? super T> next) {
        return (a, b) -> {
            int first = compare(a, b);
            return first != 0 ? first : next.compare(a, b);
        };
    }
}

public final class Objects {
    private Objects() { }

    public static boolean equals(Object a, Object b) { return a == null ? b == null : a.equals(b); }
    public static boolean isNull(Object a) { return a == null; }
    public static boolean nonNull(Object a) { return a != null; }
    public static <T> T requireNonNull(T a) { return requireNonNull(a, "the value is null"); }

    public static <T> T requireNonNull(T a, String message) {
        if (a == null) Errors.raise("NullPointerException", message);
        return a;
    }
}

public final class Arrays {
    private Arrays() { }

    public static void fill(boolean[] a, boolean value) { for (int i = 0; i < a.length; i++) a[i] = value; }
    public static void fill(byte[] a, byte value) { for (int i = 0; i < a.length; i++) a[i] = value; }
    public static void fill(short[] a, short value) { for (int i = 0; i < a.length; i++) a[i] = value; }
    public static void fill(char[] a, char value) { for (int i = 0; i < a.length; i++) a[i] = value; }
    public static void fill(int[] a, int value) { for (int i = 0; i < a.length; i++) a[i] = value; }
    public static void fill(long[] a, long value) { for (int i = 0; i < a.length; i++) a[i] = value; }
    public static void fill(float[] a, float value) { for (int i = 0; i < a.length; i++) a[i] = value; }
    public static void fill(double[] a, double value) { for (int i = 0; i < a.length; i++) a[i] = value; }
    public static void fill(Object[] a, Object value) { for (int i = 0; i < a.length; i++) a[i] = value; }

    public static void fill(boolean[] a, int from, int to, boolean value) {
        checkRange(from, to, a.length);
        for (int i = 0; i < a.length; i++) if (from <= i && i < to) a[i] = value;
    }

    public static void fill(byte[] a, int from, int to, byte value) {
        checkRange(from, to, a.length);
        for (int i = 0; i < a.length; i++) if (from <= i && i < to) a[i] = value;
    }

    public static void fill(short[] a, int from, int to, short value) {
        checkRange(from, to, a.length);
        for (int i = 0; i < a.length; i++) if (from <= i && i < to) a[i] = value;
    }

    public static void fill(char[] a, int from, int to, char value) {
        checkRange(from, to, a.length);
        for (int i = 0; i < a.length; i++) if (from <= i && i < to) a[i] = value;
    }

    public static void fill(int[] a, int from, int to, int value) {
        checkRange(from, to, a.length);
        for (int i = 0; i < a.length; i++) if (from <= i && i < to) a[i] = value;
    }

    public static void fill(long[] a, int from, int to, long value) {
        checkRange(from, to, a.length);
        for (int i = 0; i < a.length; i++) if (from <= i && i < to) a[i] = value;
    }

    public static void fill(float[] a, int from, int to, float value) {
        checkRange(from, to, a.length);
        for (int i = 0; i < a.length; i++) if (from <= i && i < to) a[i] = value;
    }

    public static void fill(double[] a, int from, int to, double value) {
        checkRange(from, to, a.length);
        for (int i = 0; i < a.length; i++) if (from <= i && i < to) a[i] = value;
    }

    public static void fill(Object[] a, int from, int to, Object value) {
        checkRange(from, to, a.length);
        for (int i = 0; i < a.length; i++) if (from <= i && i < to) a[i] = value;
    }

    private static void checkRange(int from, int to, int length) {
        if (from > to) Errors.raise("IllegalArgumentException", "fromIndex(" + from + ") > toIndex(" + to + ")");
        if (from < 0 || to > length) Errors.raise("ArrayIndexOutOfBoundsException", "the range goes beyond the array");
    }
}

public class NoSuchElementException extends RuntimeException {
    public NoSuchElementException() { }
    public NoSuchElementException(String message) { super(message); }
}
