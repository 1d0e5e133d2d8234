import java.util.*;

class Floor {
    final int number;
    final Queue<Passenger> queue = new ArrayDeque<>();

    Floor(int number) {
        this.number = number;
    }

    boolean isCalling() {
        return !queue.isEmpty();
    }
}
