package verij;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * A bounded first-in, first-out queue of messages, for any number of senders and receivers.
 *
 * <p>To wait is to fail a {@link VeriJ#assume}: the whole step does not happen until the channel is ready. Messages
 * are never {@code null}, and are best made records or enum constants. Message sequence charts show all traffic.
 *
 * @param <T> the type of the messages
 */
public class Channel<T> {
    private final int capacity;
    private final List<T> queue = new ArrayList<>();

    /**
     * An empty channel.
     *
     * @param capacity how many messages it holds, at least 1
     */
    public Channel(int capacity) {
        if (capacity < 1) {
            throw new IllegalArgumentException("a channel must hold at least one message, not " + capacity);
        }
        this.capacity = capacity;
    }

    /**
     * Waits for room, and sends.
     *
     * @param message what to send
     */
    public final void send(T message) {
        Objects.requireNonNull(message);
        VeriJ.assume(!isFull());
        transmit(message);
    }

    /**
     * Sends without waiting: if the channel is full, the message is {@linkplain #lose lost}.
     *
     * @param message what to send
     */
    public final void sendOrDrop(T message) {
        Objects.requireNonNull(message);
        if (isFull()) {
            lose(message);
        } else {
            transmit(message);
        }
    }

    /**
     * Sends a message that never arrives. The channel stays as it is, and the step has the event {@code "lost"}.
     *
     * @param message what is lost
     */
    public final void lose(T message) {
        Traffic.note("lose", this, Objects.requireNonNull(message));
        VeriJ.event("lost");
    }

    /**
     * Waits for a message, and takes it out.
     *
     * @return the oldest message
     */
    public final T receive() {
        VeriJ.assume(!isEmpty());
        Traffic.note("receive", this, null);
        return queue.remove(0);
    }

    /**
     * Receives without waiting.
     *
     * @return the oldest message, or {@code null} if there is none
     */
    public final T poll() {
        return isEmpty() ? null : receive();
    }

    /**
     * Looks at the oldest message, and leaves it in the channel.
     *
     * @return that message, or {@code null} if there is none
     */
    public final T peek() {
        return isEmpty() ? null : queue.get(0);
    }

    /**
     * What is in flight, as for {@link VeriJ#exists} in a formula.
     *
     * @return a copy that cannot change, oldest first
     */
    public final List<T> messages() {
        return List.copyOf(queue);
    }

    /** {@return how many messages are in flight} */
    public final int size() {
        return queue.size();
    }

    /** {@return whether {@link #receive} would wait} */
    public final boolean isEmpty() {
        return queue.isEmpty();
    }

    /** {@return whether {@link #send} would wait} */
    public final boolean isFull() {
        return queue.size() >= capacity;
    }

    /**
     * Decides the fate of a message for which there is room. Override it for a loss of your own; it may make choices.
     *
     * @param message what is being sent
     * @return whether it is lost; here, never
     */
    protected boolean loses(T message) {
        return false;
    }

    final void transmit(T message) {
        if (loses(message)) {
            lose(message);
        } else {
            Traffic.note("send", this, message);
            queue.add(message);
        }
    }
}
