import java.io.*;
import java.lang.reflect.*;
import java.net.*;
import java.nio.file.*;
import java.util.*;
import javax.tools.*;
import verij.runtime.*;

/**
 * Runs every execution of a model on this JVM. For each line "folder TAB class TAB limit" it prints, with tabs:
 * "state" depth text; "error" depth exception line text; "deadlock" text; or "rejected" why; and then "end".
 * With a negative limit it only compiles the model.
 */
public class Judge implements Source {
    private static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();
    private static final StandardJavaFileManager FILES = JAVAC.getStandardFileManager(null, null, null);
    private static final PrintStream OUT = new PrintStream(new BufferedOutputStream(System.out), false, java.nio.charset.StandardCharsets.UTF_8);

    private final List<Class<?>> classes = new ArrayList<>();
    private final List<Runnable> resets = new ArrayList<>();
    private final List<Question> asked = new ArrayList<>();
    private List<Integer> script;
    private Class<?> modelClass;

    public static void main(String[] arguments) throws Exception {
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        System.setErr(System.out);
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = requests.readLine()) != null; ) {
            String[] parts = line.split("\t");
            new Judge().judge(Path.of(parts[0]), parts[1], Integer.parseInt(parts[2]));
            OUT.println("end");
            OUT.flush();
        }
    }

    private void judge(Path folder, String name, int limit) throws Exception {
        Path target = Files.createDirectories(folder.resolve(".classes"));
        StringWriter complaints = new StringWriter();
        List<Path> sources = Files.walk(folder).filter(each -> each.toString().endsWith(".java")).toList();
        List<String> options = List.of("-d", target.toString(), "-proc:none", "-encoding", "UTF-8", "-XDstringConcat=inline");
        if (!JAVAC.getTask(complaints, FILES, null, options, null, FILES.getJavaFileObjectsFromPaths(sources)).call()) {
            OUT.println("rejected\tjavac: " + complaints.toString().replace('\n', ' '));
            return;
        }
        if (limit < 0) {
            return;
        }
        try (URLClassLoader loader = new URLClassLoader(new URL[] {target.toUri().toURL()})) {
            loader.setDefaultAssertionStatus(true);
            modelClass = Class.forName(name, true, loader);
            for (Path file : Files.walk(target).filter(Files::isRegularFile).toList()) {
                classes.add(Class.forName(target.relativize(file).toString().replace(".class", "").replace('/', '.'), true, loader));
            }
            rememberStatics();
            Choices.answerFrom(this);
            explore(limit);
        }
    }

    /** Only primitive and null static state can be reset, which is all that the tested models have. */
    private void rememberStatics() throws Exception {
        for (Class<?> owner : classes) {
            for (Field field : owner.getDeclaredFields()) {
                field.setAccessible(true);
                Object[] holders = Modifier.isStatic(field.getModifiers()) ? new Object[1] : owner.getEnumConstants();
                for (Object holder : holders == null || Modifier.isFinal(field.getModifiers()) ? new Object[0] : holders) {
                    Object value = field.get(holder);
                    resets.add(() -> {
                        try {
                            field.set(holder, value);
                        } catch (IllegalAccessException impossible) {
                            throw new IllegalStateException(impossible);
                        }
                    });
                }
            }
        }
    }

    private record Reached(String text, int depth, List<Integer> answers) {
    }

    private void explore(int limit) throws Exception {
        Set<String> seen = new HashSet<>();
        Set<String> lines = new LinkedHashSet<>();
        Deque<Reached> waiting = new ArrayDeque<>(List.of(new Reached("", -1, List.of())));
        int executions = 0;
        while (!waiting.isEmpty()) {
            Reached from = waiting.remove();
            boolean isLive = false;
            script = new ArrayList<>(from.answers());
            do {
                if (seen.size() > limit || ++executions > 40 * limit) {
                    OUT.println("rejected\ttoo large");
                    return;
                }
                try {
                    String text = describe(run(from.depth() + 1));
                    if (seen.add(text)) {
                        waiting.add(new Reached(text, from.depth() + 1, List.copyOf(script)));
                        lines.add("state\t" + (from.depth() + 1) + "\t" + text);
                    }
                    isLive = true;
                } catch (InvocationTargetException wrapped) {
                    Throwable thrown = wrapped.getCause();
                    if (!(thrown instanceof Choices.Dropped)) {
                        lines.add("error\t" + from.depth() + "\t" + thrown.getClass().getSimpleName() + "\t" + line(thrown) + "\t" + from.text());
                        isLive = true;
                    }
                }
            } while (nextScript(from.answers().size()));
            if (!isLive) {
                lines.add("deadlock\t" + from.text());
            }
        }
        lines.forEach(OUT::println);
    }

    private Object run(int steps) throws Exception {
        resets.forEach(Runnable::run);
        asked.clear();
        Constructor<?> constructor = modelClass.getDeclaredConstructor();
        Method transition = modelClass.getDeclaredMethod("transition");
        constructor.setAccessible(true);
        transition.setAccessible(true);
        Object model = constructor.newInstance();
        for (int i = 0; i < steps; i++) {
            transition.invoke(model);
        }
        return model;
    }

    private boolean nextScript(int fixed) {
        for (int i = script.size() - 1; i >= fixed; i--) {
            Integer next = allowedFrom(asked.get(i), script.remove(i) + 1L);
            if (next != null) {
                return script.add(next);
            }
        }
        return false;
    }

    private static Integer allowedFrom(Question question, long value) {
        return value > question.max() ? null : question.allows(value) ? Integer.valueOf((int) value) : allowedFrom(question, value + 1);
    }

    @Override
    public int answer(Question question) {
        asked.add(question);
        if (script.size() < asked.size()) {
            script.add(allowedFrom(question, question.min()));
        }
        return script.get(asked.size() - 1);
    }

    @Override
    public double real(String label, double low, double high) {
        throw new UnsupportedOperationException();
    }

    private int line(Throwable thrown) {
        return Arrays.stream(thrown.getStackTrace())
            .filter(frame -> classes.stream().anyMatch(each -> each.getName().equals(frame.getClassName())))
            .findFirst().orElseThrow().getLineNumber();
    }

    /** The values under their paths, sorted; a shared object is under the first path of a breadth-first walk. */
    private String describe(Object model) throws Exception {
        Map<Object, String> paths = new IdentityHashMap<>(Map.of(model, "this"));
        Deque<Map.Entry<String, Object>> waiting = new ArrayDeque<>(members("", model));
        Map<String, Object> statics = new TreeMap<>();
        for (Class<?> owner : classes) {
            for (Field field : owner.getDeclaredFields()) {
                if (Modifier.isStatic(field.getModifiers()) && !Modifier.isFinal(field.getModifiers()) && !field.isSynthetic()) {
                    field.setAccessible(true);
                    statics.put(owner.getSimpleName() + "." + field.getName(), field.get(null));
                }
            }
        }
        waiting.addAll(statics.entrySet());
        List<String> found = new ArrayList<>();
        while (!waiting.isEmpty()) {
            String path = waiting.peek().getKey();
            Object value = waiting.remove().getValue();
            if (value instanceof Double || value instanceof Float) {
                found.add(path + "=" + Double.doubleToLongBits(((Number) value).doubleValue()) + "d");
            } else if (value instanceof Character letter) {
                found.add(path + "=" + (int) letter);
            } else if (value == null || value instanceof Number || value instanceof Boolean || value instanceof String || value instanceof Enum) {
                found.add(path + "=" + (value instanceof Enum<?> constant ? constant.name() : value));
            } else if (paths.containsKey(value)) {
                found.add(path + "=@" + paths.get(value));
            } else {
                if (!value.getClass().isRecord()) {
                    paths.put(value, path);
                }
                found.add(path + ":" + (value instanceof Collection || value.getClass().isArray() ? "[]" : value.getClass().getSimpleName()));
                waiting.addAll(members(path, value));
            }
        }
        Collections.sort(found);
        return String.join(" ", found);
    }

    private List<Map.Entry<String, Object>> members(String path, Object value) throws Exception {
        List<Map.Entry<String, Object>> found = new ArrayList<>();
        Object array = value instanceof Collection<?> collection ? collection.toArray() : value;
        for (int i = 0; array.getClass().isArray() && i < Array.getLength(array); i++) {
            found.add(new AbstractMap.SimpleEntry<>(path + "[" + i + "]", Array.get(array, i)));
        }
        Set<String> names = new HashSet<>();
        for (Class<?> owner = array.getClass(); classes.contains(owner); owner = owner.getSuperclass()) {
            int place = 0;
            for (Field field : owner.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
                    field.setAccessible(true);
                    String name = (names.add(field.getName()) ? "" : owner.getSimpleName() + "::") + field.getName();
                    found.add(place++, new AbstractMap.SimpleEntry<>((path.isEmpty() ? "" : path + ".") + name, field.get(value)));
                }
            }
        }
        return found;
    }
}
