package verij;

/**
 * A channel that may lose each message at the moment it is sent. Those that arrive keep their order.
 *
 * <p>A sender first waits for room, as on any channel, and cannot tell whether its message was lost.
 *
 * @param <T> the type of the messages
 */
public class LossyChannel<T> extends Channel<T> {
    private final Double lossProbability;

    /**
     * Loss is a free choice, so a property must hold whichever messages are lost.
     *
     * @param capacity how many messages it holds, at least 1
     */
    public LossyChannel(int capacity) {
        super(capacity);
        lossProbability = null;
    }

    /**
     * Loss is by chance, independently for each message. After a send, the same step must not wait for anything
     * that depends on the loss, such as room in this channel.
     *
     * @param capacity how many messages it holds, at least 1
     * @param lossProbability from 0 to 1
     */
    public LossyChannel(int capacity, double lossProbability) {
        super(capacity);
        if (!(lossProbability >= 0 && lossProbability <= 1)) {
            throw new IllegalArgumentException(lossProbability + " is not a probability");
        }
        this.lossProbability = lossProbability;
    }

    @Override
    protected boolean loses(T message) {
        if (lossProbability == null) {
            return VeriJ.NDChoice("message is lost");
        }
        return VeriJ.flip("message is lost", lossProbability);
    }
}
