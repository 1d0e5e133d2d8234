package verij;

/** The colours of a {@link Scene}. Where a terminal has none, each is a pattern of characters. */
public enum Colour {
    /** Blank. */
    BLACK,
    /** Dots. */
    GREY,
    /** Dashes. */
    WHITE,
    /** Hash signs. */
    RED,
    /** Colons. */
    YELLOW,
    /** Plus signs. */
    GREEN,
    /** Equals signs. */
    BLUE,
    /** Per cent signs. */
    PURPLE
}
