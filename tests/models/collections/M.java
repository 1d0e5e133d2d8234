import java.util.*;
import verij.*;

/** The everyday methods of lists and deques, and when they throw. */
public class M {
    record Job(int priority, int id) { }

    int op;
    List<Integer> numbers = new ArrayList<>();
    final Deque<Integer> deque = new ArrayDeque<>();
    final List<Job> jobs = new ArrayList<>();
    final List<List<Integer>> rows = new ArrayList<>();

    M() {
        for (int i = VeriJ.random(0, 3); i > 0; i--) {
            numbers.add(VeriJ.random(0, 1) * 2 + i % 2);
        }
    }

    void transition() {
        if (op != 0) return;
        op = VeriJ.random(1, 18);
        switch (op) {
            case 1 -> { for (int n : numbers) if (n == 2) numbers.remove(Integer.valueOf(n)); }
            case 2 -> { for (int n : numbers) if (n == 1) numbers.add(5); }
            case 3 -> numbers.forEach(n -> numbers.remove(n));
            case 4 -> numbers.addAll(numbers);
            case 5 -> numbers.addAll(1, List.of(7, 8));
            case 6 -> numbers.retainAll(List.of(1, 2));
            case 7 -> numbers.sort(Comparator.reverseOrder());
            case 8 -> { numbers = List.copyOf(numbers); numbers.add(1); }
            case 9 -> op = List.of(4, 5, 6).get(numbers.size()) + List.of(1).get(numbers.size() / 2);
            case 10 -> { deque.addAll(numbers); deque.push(deque.removeLast()); }
            case 11 -> { deque.offer(numbers.isEmpty() ? null : 1); op += deque.peek() + numbers.lastIndexOf(1); }
            case 12 -> {
                for (int n : numbers) jobs.add(new Job(n % 2, jobs.size()));
                jobs.sort(Comparator.comparing(Job::priority).thenComparing(Job::id, Comparator.reverseOrder()));
            }
            case 13 -> { rows.add(numbers); rows.add(new ArrayList<>(numbers)); rows.get(0).add(9); }
            case 14 -> op = numbers.equals(List.of(2, 1)) ? 100 : numbers.containsAll(List.of(1)) ? 101 : 102;
            case 15 -> { numbers.add(null); numbers.remove(null); numbers.add(0, null); op += numbers.indexOf(null); }
            case 16 -> { for (int n : numbers) numbers.set(0, n + 1); }
            case 17 -> { for (int n : numbers) { numbers.clear(); break; } }
            default -> numbers.removeIf(n -> numbers.contains(n + 1));
        }
    }
}
