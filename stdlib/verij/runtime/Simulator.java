package verij.runtime;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Scanner;

/**
 * Runs a compiled model at random, from the keyboard or from a trace.
 *
 * <p>A JVM cannot undo a failed {@code assume}, so the state is then rebuilt by replaying the choices so far. In a
 * debugger, the breakpoint condition {@code !verij.runtime.Simulator.isRebuilding()} skips those replays.
 */
public final class Simulator {
    private static final String USAGE = "usage: java verij.runtime.Simulator CLASS"
        + " [--mode random|keyboard|trace] [--seed N] [--steps N] [--trace FILE] [--trace-out FILE]";
    private static final List<String> OPTIONS = List.of("--mode", "--seed", "--steps", "--trace", "--trace-out");
    private static boolean rebuilding;

    private final String modelName;
    private final List<List<Object>> answers = new ArrayList<>();
    private final List<List<Map<String, Object>>> choices = new ArrayList<>();
    private final Map<String, String> shown = new HashMap<>();
    private Map<String, Object> error;
    private Instance instance;

    private Simulator(String modelName) {
        this.modelName = modelName;
    }

    /** Whether the model is only repeating steps that it has made before. */
    public static boolean isRebuilding() {
        return rebuilding;
    }

    /** Takes the model's class name, then options as {@code verij simulate} does. */
    public static void main(String[] arguments) throws ReflectiveOperationException {
        List<String> all = List.of(arguments);
        System.exit(all.isEmpty() ? refuse(USAGE) : new Simulator(all.get(0)).run(all.subList(1, all.size())));
    }

    /** For a model's own {@code main}. Returns the exit status: 0, 1 for an error of the model, or 2 for a refusal. */
    public static int run(Class<?> model, String... options) {
        try {
            return new Simulator(model.getName()).run(List.of(options));
        } catch (ReflectiveOperationException cause) {
            throw new IllegalStateException(cause);
        }
    }

    private static int refuse(String message) {
        System.err.println(message);
        return 2;
    }

    private int run(List<String> arguments) throws ReflectiveOperationException {
        Map<String, String> options = new HashMap<>();
        for (int i = 0; i + 1 < arguments.size(); i += 2) {
            options.put(arguments.get(i), arguments.get(i + 1));
        }
        String mode = options.getOrDefault("--mode", options.containsKey("--trace") ? "trace" : "random");
        boolean isValid = arguments.size() % 2 == 0 && OPTIONS.containsAll(options.keySet()) && mode.matches("random|keyboard|trace");
        if (!isValid || mode.equals("trace") != options.containsKey("--trace")) {
            return refuse(USAGE);
        }
        try {
            int status = runIn(mode, options);
            if (options.containsKey("--trace-out") && status != 2) {
                Recording.write(Path.of(options.get("--trace-out")), modelName, choices, error);
            }
            return status;
        } catch (ClassNotFoundException | NoSuchMethodException missing) {
            return refuse(modelName + " must be on the class path, with transition() and a constructor without arguments");
        } catch (IOException | NumberFormatException problem) {
            return refuse(problem + "\n" + USAGE);
        }
    }

    private int runIn(String mode, Map<String, String> options) throws ReflectiveOperationException, IOException {
        long seed = Long.parseLong(options.getOrDefault("--seed", String.valueOf(new Random().nextInt(1_000_000))));
        int steps = Integer.parseInt(options.getOrDefault("--steps", mode.equals("random") ? "20" : "1000000"));
        Players.Chance chance = new Players.Chance(new Random(seed));
        rebuild();
        try {
            if (mode.equals("trace")) {
                replay(new Recording(Path.of(options.get("--trace"))), steps);
            } else {
                System.out.println("seed " + seed);
                Attempts.Player player = mode.equals("random") ? chance : new Players.Person(new Scanner(System.in), chance);
                while (answers.size() <= steps && error == null) {
                    play(player);
                }
            }
        } catch (Attempts.Stop stop) {
            if (stop.status == 2) {
                return refuse("step " + answers.size() + ": " + stop.getMessage());
            }
            System.out.println(stop.getMessage());
        }
        return error == null ? 0 : 1;
    }

    private void play(Attempts.Player player) throws ReflectiveOperationException {
        Attempts attempts = new Attempts(List.of(), player);
        announce();
        while (!attempt(attempts)) {
            if (!attempts.retreat()) {
                throw answers.isEmpty() ? new Attempts.Stop("the model has no initial state", 2) : new Attempts.Stop("deadlock", 0);
            }
            if (player instanceof Players.Person) {
                System.out.println("  an assume rules that out");
            }
            rebuild();
        }
    }

    private void replay(Recording recording, int steps) throws ReflectiveOperationException {
        for (Recording.Step step : recording.steps.subList(0, (int) Math.min(recording.steps.size(), steps + 1L))) {
            if (step.isDeadlock()) {
                throw new Attempts.Stop("deadlock", 0);
            }
            announce();
            requireParameters(recording.defines);
            Attempts attempts = new Attempts(step.answers(), new Players.Nobody());
            Choices.answerFrom(attempts);
            Throwable thrown = instance.step();
            requireParameters(recording.defines);
            requireFit(step, thrown, attempts, recording.exception);
            conclude(attempts, thrown);
        }
    }

    private void requireParameters(Map<?, ?> defines) throws ReflectiveOperationException {
        instance.loadClass(modelName);
        for (Map.Entry<?, ?> define : defines.entrySet()) {
            String wanted = String.valueOf(define.getValue()).replace("\"", "");
            for (Object value : Fields.statics(instance, (String) define.getKey())) {
                boolean isSameNumber = value instanceof Number number && wanted.matches("-?[.\\d]+") && number.doubleValue() == Double.parseDouble(wanted);
                if (!isSameNumber && !wanted.equals(String.valueOf(value))) {
                    throw new Attempts.Stop("the trace was made with " + define + "; set that in the source and compile again", 2);
                }
            }
        }
    }

    private void requireFit(Recording.Step step, Throwable thrown, Attempts attempts, String exception) throws ReflectiveOperationException {
        if (thrown instanceof Attempts.Stop stop) {
            throw stop;
        }
        String ending = thrown == null ? "a state" : thrown instanceof Choices.Dropped ? "a failed assume" : thrown.getClass().getSimpleName();
        String recorded = step.state() == null ? exception : "a state";
        if (!ending.equals(recorded) || attempts.choices.size() != step.answers().size()) {
            String note = recorded.matches("(Range|Capacity)Error") ? ", which only verij checks" : "";
            throw new Attempts.Stop("it ends in " + ending + " after " + attempts.choices.size() + " choices, but the trace has " + recorded + note, 2);
        }
        Map<String, Object> fields = thrown == null ? Fields.of(instance.model()) : Map.of();
        for (Map.Entry<?, ?> field : thrown == null ? step.state().entrySet() : Map.of().entrySet()) {
            String name = (String) field.getKey();
            for (Object actual : fields.containsKey(name) ? Collections.singletonList(fields.get(name)) : Fields.statics(instance, name)) {
                String path = Fields.difference(field.getValue(), actual, name);
                if (path != null) {
                    throw new Attempts.Stop(path + " is not as recorded", 2);
                }
            }
        }
    }

    private void announce() {
        System.out.println(answers.isEmpty() ? "initial state" : "step " + answers.size());
    }

    /** False if the execution is dropped. */
    private boolean attempt(Attempts attempts) throws ReflectiveOperationException {
        Choices.answerFrom(attempts);
        Throwable thrown = instance.step();
        if (thrown instanceof Attempts.Stop stop) {
            throw stop;
        }
        if (!(thrown instanceof Choices.Dropped)) {
            conclude(attempts, thrown);
        }
        return !(thrown instanceof Choices.Dropped);
    }

    private void conclude(Attempts attempts, Throwable thrown) throws ReflectiveOperationException {
        attempts.choices.forEach(choice -> System.out.println("  choice \"" + choice.get("label") + "\" = " + choice.get("value")));
        attempts.remarks.forEach(remark -> System.out.println("  " + remark));
        if (thrown != null) {
            thrown.printStackTrace(System.out);
            error = Map.of("exception", thrown.getClass().getSimpleName(), "choices", attempts.choices);
            return;
        }
        answers.add(attempts.answers());
        choices.add(attempts.choices);
        for (Map.Entry<String, Object> field : Fields.of(instance.model()).entrySet()) {
            String text = Fields.text(field.getValue());
            if (!text.equals(shown.put(field.getKey(), text))) {
                System.out.println("  " + field.getKey() + " = " + text);
            }
        }
        instance.picture().forEach(line -> System.out.println("    " + line));
    }

    private void rebuild() throws ReflectiveOperationException {
        PrintStream out = System.out;
        PrintStream err = System.err;
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        System.setErr(System.out);
        rebuilding = true;
        try {
            instance = new Instance(modelName, Thread.currentThread().getContextClassLoader());
            for (List<Object> planned : answers) {
                Choices.answerFrom(new Attempts(planned, new Players.Nobody()));
                instance.step();
            }
        } finally {
            rebuilding = false;
            System.setOut(out);
            System.setErr(err);
        }
    }
}
