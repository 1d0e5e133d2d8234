import java.lang.management.ManagementFactory;
import java.lang.reflect.*;
import java.util.*;
import java.util.regex.*;
import verij.runtime.*;

/**
 * Runs every execution of a model that its emitted class, Sup, allows. Takes the model's class, and perhaps that of its
 * shared objects. It prints, with tabs: "state", its depth, the answers that lead to it, and those of each step from
 * it; "outside" for a state that is not supervised; and last "allocated" and the bytes that Sup needs to repeat it all.
 */
public class Loop implements Source {
    private static final Pattern PART = Pattern.compile("\\[(\\d+)\\]|\\.?(size\\(\\))|\\.?([^.\\[(]+)");
    private static final Object ABSENT = new Object();

    private final Sup supervisor = new Sup();
    private final Map<Field, Object> statics = new HashMap<>();
    private final List<List<Integer>> offered = new ArrayList<>();
    private final List<Object[]> inputs = new ArrayList<>();
    private final List<int[]> steps = new ArrayList<>();
    private List<Integer> script;
    private Class<?> modelClass;
    private String sharedClass;
    private boolean isSupervised;

    public static void main(String[] arguments) throws Exception {
        Loop loop = new Loop();
        loop.modelClass = Class.forName(arguments[0]);
        loop.sharedClass = arguments.length > 1 ? arguments[1] : "";
        for (Field field : loop.modelClass.getDeclaredFields()) {
            field.setAccessible(true);
            if (Modifier.isStatic(field.getModifiers()) && !Modifier.isFinal(field.getModifiers())) {
                loop.statics.put(field, field.get(null));
            }
        }
        Choices.answerFrom(loop);
        loop.explore();
        System.out.println("allocated\t" + loop.allocated());
    }

    private record Reached(int depth, List<Integer> answers, Object[] values) {
    }

    private void explore() throws Exception {
        Set<List<Object>> seen = new HashSet<>();
        Deque<Reached> waiting = new ArrayDeque<>(List.of(new Reached(-1, List.of(), null)));
        while (!waiting.isEmpty()) {
            Reached from = waiting.remove();
            if (from.values() != null && !begin(from.values())) {
                System.out.println("outside\t" + from.depth() + "\t" + from.answers());
                continue;
            }
            List<List<Integer>> ways = new ArrayList<>();
            script = new ArrayList<>(from.answers());
            do {
                try {
                    Object[] values = read(run(from));
                    ways.add(List.copyOf(script.subList(from.answers().size(), script.size())));
                    if (from.values() != null) {
                        inputs.add(from.values());
                        steps.add(ways.get(ways.size() - 1).stream().mapToInt(each -> each).toArray());
                    }
                    if (seen.add(Arrays.asList(values))) {
                        waiting.add(new Reached(from.depth() + 1, List.copyOf(script), values));
                    }
                } catch (InvocationTargetException thrown) {
                    if (!(thrown.getCause() instanceof Choices.Dropped)) {
                        throw thrown;
                    }
                }
            } while (nextScript(from.answers().size()));
            if (from.values() != null) {
                System.out.println("state\t" + from.depth() + "\t" + from.answers() + "\t" + ways);
            }
        }
    }

    private Object run(Reached from) throws Exception {
        for (Map.Entry<Field, Object> each : statics.entrySet()) {
            each.getKey().set(null, each.getValue());
        }
        offered.clear();
        isSupervised = false;
        Constructor<?> constructor = modelClass.getDeclaredConstructor();
        Method transition = modelClass.getDeclaredMethod("transition");
        constructor.setAccessible(true);
        transition.setAccessible(true);
        Object model = constructor.newInstance();
        for (int step = 0; step <= from.depth(); step++) {
            isSupervised = step == from.depth() && begin(from.values());
            transition.invoke(model);
        }
        if (isSupervised && supervisor.isChoosing()) {
            throw new AssertionError("the supervisor expects another choice");
        }
        return model;
    }

    private boolean nextScript(int fixed) {
        for (int i = script.size() - 1; i >= fixed; i--) {
            int next = offered.get(i).indexOf(script.remove(i)) + 1;
            if (next < offered.get(i).size()) {
                return script.add(offered.get(i).get(next));
            }
        }
        return false;
    }

    @Override
    public int answer(Question question) {
        if (isSupervised && !(supervisor.isChoosing() && supervisor.min() == question.min() && supervisor.max() == question.max())) {
            throw new AssertionError("the supervisor expects something other than " + question);
        }
        List<Integer> values = new ArrayList<>();
        for (int value = question.min() - 1; value <= question.max() + 1; value++) {
            if (isSupervised ? supervisor.allows(value) : question.allows(value)) {
                values.add(value);
            }
        }
        Choices.assume(!values.isEmpty());
        offered.add(values);
        if (script.size() < offered.size()) {
            script.add(values.get(0));
        }
        int value = script.get(offered.size() - 1);
        if (isSupervised) {
            supervisor.take(value);
        }
        return value;
    }

    @Override
    public double real(String label, double low, double high) {
        throw new UnsupportedOperationException();
    }

    private long allocated() {
        com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long bytes = 0;
        for (int round = 0; round < 2; round++) {
            bytes = -threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < steps.size(); i++) {
                begin(inputs.get(i));
                for (int value : steps.get(i)) {
                    supervisor.take(value);
                }
            }
            bytes += threads.getCurrentThreadAllocatedBytes();
        }
        return bytes;
    }

    /** A field that does not exist keeps whatever it had. */
    private boolean begin(Object[] values) {
        for (int field = 0; field < values.length; field++) {
            Object value = values[field];
            if (value instanceof Boolean truth) {
                supervisor.set(field, truth.booleanValue());
            } else if (value instanceof Double || value instanceof Float) {
                supervisor.set(field, ((Number) value).doubleValue());
            } else if (value instanceof Number number) {
                supervisor.set(field, number.longValue());
            } else if (value instanceof Character letter) {
                supervisor.set(field, letter.charValue());
            } else if (value != ABSENT) {
                supervisor.set(field, (String) value);
            }
        }
        return supervisor.begin();
    }

    private Object[] read(Object model) throws Exception {
        Map<Object, String> paths = new IdentityHashMap<>();
        Deque<Map.Entry<String, Object>> waiting = new ArrayDeque<>(List.of(Map.entry("", model)));
        while (!waiting.isEmpty()) {
            String path = waiting.peek().getKey();
            Object object = waiting.remove().getValue();
            if (!isShared(object) && paths.putIfAbsent(object, path) == null) {
                for (Map.Entry<String, Object> member : members(object).entrySet()) {
                    String key = member.getKey();
                    if (member.getValue() != null) {
                        waiting.add(Map.entry(path + (path.isEmpty() || key.startsWith("[") ? "" : ".") + key, member.getValue()));
                    }
                }
            }
        }
        Map<String, Object> shared = new HashMap<>();
        Object[] values = new Object[Sup.fieldCount()];
        for (int field = 0; field < values.length; field++) {
            String name = Sup.fieldName(field);
            Object value = follow(model, shared, name);
            if (value != null && isShared(value) && paths.putIfAbsent(value, "#" + shared.size()) == null) {
                shared.put(paths.get(value), value);
            }
            if (value instanceof Enum<?> constant) {
                value = constant.name();
            } else if (value != null && value != ABSENT && value.getClass().getClassLoader() != null) {
                value = paths.get(value).equals(name) ? value.getClass().getSimpleName() : paths.get(value);
            }
            values[field] = value;
        }
        return values;
    }

    private boolean isShared(Object object) {
        return object.getClass().getSimpleName().equals(sharedClass);
    }

    private Object follow(Object model, Map<String, Object> shared, String name) throws Exception {
        Object value = model;
        for (Matcher part = PART.matcher(name); part.find(); ) {
            if (value == null || value == ABSENT) {
                return ABSENT;
            }
            Map<String, Object> members = members(value);
            if (value == model) {
                members.put(modelClass.getSimpleName(), model);
                for (Field field : statics.keySet()) {
                    members.put(field.getName(), field.get(null));
                }
            }
            String key = part.group(3) == null ? part.group() : part.group(3);
            value = part.group(2) != null ? (Object) members.size() : key.startsWith("#") ? shared.get(key) : members.getOrDefault(key, ABSENT);
        }
        return value;
    }

    private static Map<String, Object> members(Object object) throws Exception {
        Map<String, Object> found = new LinkedHashMap<>();
        Object array = object instanceof Collection<?> collection ? collection.toArray() : object;
        for (int i = 0; array.getClass().isArray() && i < Array.getLength(array); i++) {
            found.put("[" + i + "]", Array.get(array, i));
        }
        for (Class<?> owner = array.getClass(); !owner.isArray() && owner.getClassLoader() != null; owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers())) {
                    field.setAccessible(true);
                    found.put(field.getName(), field.get(object));
                }
            }
        }
        return found;
    }
}
