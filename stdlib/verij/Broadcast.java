package verij;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Sends a message to every subscriber, each on a channel of its own: all in one step, or one after another.
 *
 * <p>A subscriber with a {@link LossyChannel} may miss a message that the others get.
 *
 * @param <T> the type of the messages
 */
public final class Broadcast<T> {
    private final List<Channel<T>> inboxes = new ArrayList<>();
    private T pending;
    private int next;

    /** A broadcast with no subscribers. */
    public Broadcast() {
    }

    /**
     * Adds a subscriber.
     *
     * @param inbox the channel on which it receives
     * @return the same channel
     */
    public Channel<T> subscribe(Channel<T> inbox) {
        if (inboxes.contains(Objects.requireNonNull(inbox))) {
            throw new IllegalArgumentException("this channel has subscribed already");
        }
        inboxes.add(inbox);
        return inbox;
    }

    /**
     * Waits until every subscriber has room, and sends to all.
     *
     * @param message what to send
     */
    public void send(T message) {
        sendToOthers(message, null);
    }

    /**
     * As {@link #send}, for a sender that is a subscriber too.
     *
     * @param message what to send
     * @param own the channel that is left out
     */
    public void sendToOthers(T message, Channel<T> own) {
        Objects.requireNonNull(message);
        for (Channel<T> inbox : inboxes) {
            VeriJ.assume(inbox == own || !inbox.isFull());
        }
        for (Channel<T> inbox : inboxes) {
            if (inbox != own) {
                inbox.transmit(message);
            }
        }
    }

    /**
     * Sends to all without waiting, as a radio does: a subscriber whose channel is full misses the message.
     *
     * @param message what to send
     */
    public void sendOrDrop(T message) {
        for (Channel<T> inbox : inboxes) {
            inbox.sendOrDrop(message);
        }
    }

    /**
     * Waits until nothing is {@linkplain #pending pending}, and begins a broadcast that {@link #sendNext} carries out.
     *
     * @param message what to send
     */
    public void begin(T message) {
        Objects.requireNonNull(message);
        VeriJ.assume(pending == null);
        if (!inboxes.isEmpty()) {
            pending = message;
        }
    }

    /** Waits for a pending message and for room, and sends to one more subscriber, in the order of subscribing. */
    public void sendNext() {
        VeriJ.assume(pending != null);
        inboxes.get(next++).send(pending);
        if (next == inboxes.size()) {
            next = 0;
            pending = null;
        }
    }

    /** {@return the message that was begun and has yet to be sent to some subscriber, or else {@code null}} */
    public T pending() {
        return pending;
    }
}
