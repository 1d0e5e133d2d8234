package verij.runtime;

import java.util.ArrayList;
import java.util.List;

/** What a {@link verij.Scene} has been painted with, as lines of characters. */
public final class Canvas {
    private static final String PATTERNS = " .-#:+=%";
    private static final int CELL_WIDTH = 3;
    private static final int MAX_COLUMNS = 120;
    private static final int MAX_ROWS = 60;
    private static final List<StringBuilder> LINES = new ArrayList<>();

    private Canvas() {
    }

    /** Writes the text, or fills the area if there is none. */
    public static void add(int x, int y, int width, int height, int colour, String text) {
        String shown = String.valueOf(text);
        for (int row = Math.max(y, 0); row < Math.min(y + height, MAX_ROWS); row++) {
            for (int i = 0; i < shown.length(); i++) {
                put(row, x * CELL_WIDTH + i + (shown.length() == 1 ? 1 : 0), shown.charAt(i));
            }
            int end = Math.min(x + width, MAX_COLUMNS) * CELL_WIDTH;
            for (int column = Math.max(x, 0) * CELL_WIDTH; column < end; column++) {
                put(row, column, PATTERNS.charAt(colour));
            }
        }
    }

    private static void put(int row, int column, char character) {
        if (column < 0 || column >= MAX_COLUMNS * CELL_WIDTH) {
            return;
        }
        while (LINES.size() <= row) {
            LINES.add(new StringBuilder());
        }
        StringBuilder line = LINES.get(row);
        line.append(" ".repeat(Math.max(column + 1 - line.length(), 0))).setCharAt(column, character);
    }

    static List<String> takeLines() {
        List<String> taken = LINES.stream().map(StringBuilder::toString).toList();
        LINES.clear();
        return taken;
    }
}
