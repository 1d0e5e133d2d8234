package verij.sites;

import verij.Colour;

/** A point of interest, made by {@link Site#place}. */
public final class Place {
    /** What a machine does at a place that is its task. */
    public enum Kind {
        /** Nothing. */
        PARKING(Colour.BLUE, "P"),
        /** It fills its battery. */
        CHARGING(Colour.GREEN, "C"),
        /** It loads, if it is empty. */
        LOADING(Colour.YELLOW, "L"),
        /** It unloads, if it is loaded. */
        UNLOADING(Colour.YELLOW, "U"),
        /** It loads if it is empty, and otherwise unloads. */
        LOADING_UNLOADING(Colour.YELLOW, "L/U");

        final Colour colour;
        final String sign;

        Kind(Colour colour, String sign) {
            this.colour = colour;
            this.sign = sign;
        }
    }

    final Kind kind;
    final Segment segment;
    /** For loading or charging. */
    final double seconds;

    Place(Kind kind, Segment segment, double seconds) {
        this.kind = kind;
        this.segment = segment;
        this.seconds = seconds;
    }
}
