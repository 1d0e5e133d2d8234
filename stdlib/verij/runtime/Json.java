package verij.runtime;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Just enough JSON for traces, so that the runtime needs nothing but a JDK. */
final class Json {
    private static final Pattern TOKEN = Pattern.compile("\\s*(\"(?:[^\"\\\\]++|\\\\.)*+\"|[-+.\\w]+|\\S)");
    private static final Pattern ESCAPE = Pattern.compile("\\\\(u\\p{XDigit}{4}|.)");
    private final Matcher tokens;

    private Json(String text) {
        tokens = TOKEN.matcher(text);
    }

    /** Maps, lists, strings, booleans, longs, doubles and null. */
    static Object parse(String text) {
        Json parser = new Json(text);
        return parser.value(parser.next());
    }

    private String next() {
        if (!tokens.find()) {
            throw new IllegalArgumentException("the JSON ends too early");
        }
        return tokens.group(1);
    }

    private String afterComma() {
        String token = next();
        return token.equals(",") ? next() : token;
    }

    private Object value(String token) {
        if (token.equals("{")) {
            Map<String, Object> members = new LinkedHashMap<>();
            for (String key = next(); !key.equals("}"); key = afterComma()) {
                next();
                members.put(String.valueOf(value(key)), value(next()));
            }
            return members;
        }
        if (token.equals("[")) {
            List<Object> items = new ArrayList<>();
            for (String first = next(); !first.equals("]"); first = afterComma()) {
                items.add(value(first));
            }
            return items;
        }
        if (token.length() > 1 && token.startsWith("\"")) {
            return ESCAPE.matcher(token.substring(1, token.length() - 1))
                .replaceAll(found -> Matcher.quoteReplacement(unescaped(found.group(1))));
        }
        return switch (token) {
            case "true", "false" -> Boolean.valueOf(token);
            case "null" -> null;
            default -> token.matches("-?\\d+") ? (Object) Long.valueOf(token) : (Object) Double.valueOf(token);
        };
    }

    private static String unescaped(String escape) {
        if (escape.length() > 1) {
            return String.valueOf((char) Integer.parseInt(escape.substring(1), 16));
        }
        int place = "bfnrt".indexOf(escape);
        return place < 0 ? escape : "\b\f\n\r\t".substring(place, place + 1);
    }

    static String write(Object value) {
        if (value instanceof Map<?, ?> members) {
            return members.entrySet().stream().map(each -> write(each.getKey()) + ":" + write(each.getValue())).sorted()
                .collect(Collectors.joining(",", "{", "}"));
        }
        if (value instanceof List<?> items) {
            return items.stream().map(Json::write).collect(Collectors.joining(",", "[", "]"));
        }
        if (value instanceof String text) {
            return text.chars()
                .mapToObj(c -> c < ' ' || c > '~' || c == '"' || c == '\\' ? "\\u%04x".formatted(c) : Character.toString(c))
                .collect(Collectors.joining("", "\"", "\""));
        }
        return String.valueOf(value);
    }
}
