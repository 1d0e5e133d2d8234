package verij.runtime;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/** Reads a model's state by reflection, to show it and to compare it with a recorded one. */
final class Fields {
    private Fields() {
    }

    /** By the names that traces use: a hidden field has its class's name first. */
    static Map<String, Object> of(Object object) throws ReflectiveOperationException {
        Map<String, Object> values = new LinkedHashMap<>();
        for (Class<?> owner = object.getClass(); hasModelState(owner); owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
                    field.setAccessible(true);
                    String prefix = values.containsKey(field.getName()) ? owner.getSimpleName() + "::" : "";
                    values.put(prefix + field.getName(), field.get(object));
                }
            }
        }
        return values;
    }

    /** The model's own classes, and the library's channels, timers and sites. */
    private static boolean hasModelState(Class<?> type) {
        boolean isLibrary = List.of("verij", "verij.sites").contains(type.getPackageName());
        return type.getClassLoader() instanceof Instance || isLibrary && !type.isEnum();
    }

    /** The static fields of the classes loaded so far that have a name like this, with or without their class's. */
    static List<Object> statics(Instance instance, String name) throws ReflectiveOperationException {
        List<Object> values = new ArrayList<>();
        for (Class<?> owner : instance.classes()) {
            for (Field field : owner.getDeclaredFields()) {
                String qualified = "." + owner.getName().replace('$', '.') + "." + field.getName();
                if (Modifier.isStatic(field.getModifiers()) && qualified.endsWith("." + name)) {
                    field.setAccessible(true);
                    values.add(field.get(null));
                }
            }
        }
        return values;
    }

    static String text(Object value) throws ReflectiveOperationException {
        return text(value, Collections.newSetFromMap(new IdentityHashMap<>()));
    }

    private static String text(Object value, Set<Object> shown) throws ReflectiveOperationException {
        List<?> elements = elements(value);
        if (elements == null && (value == null || value instanceof Enum || !hasModelState(value.getClass()))) {
            return String.valueOf(value);
        }
        if (!value.getClass().isRecord() && !shown.add(value)) {
            return "(as above)";
        }
        if (elements != null) {
            StringJoiner list = new StringJoiner(", ", "[", "]");
            for (Object element : elements) {
                list.add(text(element, shown));
            }
            return list.toString();
        }
        StringJoiner object = new StringJoiner(", ", value.getClass().getSimpleName() + "(", ")");
        for (Map.Entry<String, Object> field : of(value).entrySet()) {
            object.add(field.getKey() + "=" + text(field.getValue(), shown));
        }
        return object.toString();
    }

    private static List<?> elements(Object value) {
        if (value instanceof Collection<?> collection) {
            return new ArrayList<>(collection);
        }
        if (value == null || !value.getClass().isArray()) {
            return null;
        }
        List<Object> elements = new ArrayList<>();
        for (int i = 0; i < Array.getLength(value); i++) {
            elements.add(Array.get(value, i));
        }
        return elements;
    }

    /** The path of the first value that is not as recorded, or null. Captured variables are not compared. */
    static String difference(Object recorded, Object actual, String path) throws ReflectiveOperationException {
        if (recorded instanceof List<?> items) {
            List<?> elements = elements(actual);
            String found = elements == null || elements.size() != items.size() ? path : null;
            for (int i = 0; found == null && i < items.size(); i++) {
                found = difference(items.get(i), elements.get(i), path + "[" + i + "]");
            }
            return found;
        }
        if (!(recorded instanceof Map<?, ?> tagged)) {
            return recorded.equals(actual instanceof Enum<?> constant ? constant.name() : actual) ? null : path;
        }
        Object value = tagged.get("value");
        if (value instanceof Map<?, ?> fields && actual != null && !"null".equals(tagged.get("tag"))) {
            for (Map.Entry<String, Object> field : of(actual).entrySet()) {
                Object expected = fields.get(field.getKey());
                String found = expected == null ? null : difference(expected, field.getValue(), path + "." + field.getKey());
                if (found != null) {
                    return found;
                }
            }
            return null;
        }
        boolean agrees = switch (String.valueOf(tagged.containsKey("#bigint") ? "#bigint" : tagged.get("tag"))) {
            case "#bigint" -> tagged.get("#bigint").equals(String.valueOf(actual instanceof Character c ? (Object) (int) c : actual));
            case "double" -> actual instanceof Number number && isClose(Double.parseDouble((String) value), number.doubleValue());
            case "null" -> actual == null;
            default -> actual != null;
        };
        return agrees ? null : path;
    }

    /** A JVM's {@code pow}, {@code exp} and {@code log} may differ from verij's in the last place. */
    private static boolean isClose(double recorded, double actual) {
        return Double.compare(recorded, actual) == 0 || Math.abs(recorded - actual) <= 1e-12 * Math.abs(recorded);
    }
}
