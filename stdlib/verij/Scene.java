package verij;

import verij.runtime.Canvas;

/**
 * What a model's {@code void draw(Scene scene)} paints on: a grid of cells, counted from the top left. Later calls
 * paint over earlier ones. A cell is three characters wide.
 */
public final class Scene {
    /** The runtime makes scenes; a model has no need to. */
    public Scene() {
    }

    /** Fills one cell. */
    public void cell(int x, int y, Colour colour) {
        box(x, y, 1, 1, colour);
    }

    /** Fills a rectangle of cells, whose top left one is given. */
    public void box(int x, int y, int width, int height, Colour colour) {
        add(x, y, width, height, colour.ordinal(), "");
    }

    /** Writes text that starts in a cell, in a colour that shows on what is behind it. */
    public void label(int x, int y, String text) {
        add(x, y, 0, 1, -1, text);
    }

    /** Writes text that starts in a cell. */
    public void label(int x, int y, String text, Colour colour) {
        add(x, y, 0, 1, colour.ordinal(), text);
    }

    private static void add(int x, int y, int width, int height, int colour, String text) {
        Canvas.add(x, y, width, height, colour, text);
    }
}
