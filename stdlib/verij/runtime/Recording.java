package verij.runtime;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A trace file, as docs/formats.md describes it. */
final class Recording {
    private static final long VERSION = 1;

    /** A step's answers, and the state that it leads to: null for the step that fails. */
    record Step(List<Object> answers, boolean isDeadlock, Map<?, ?> state) {
    }

    final List<Step> steps = new ArrayList<>();
    final Map<?, ?> defines;
    final String exception;

    Recording(Path file) throws IOException {
        try {
            Map<?, ?> content = map(Json.parse(Files.readString(file).replace("\uFEFF", "")));
            Map<?, ?> own = map(map(content.get("#meta")).get("verij"));
            if ((Long) own.get("version") > VERSION) {
                throw new Attempts.Stop(file + " was written by a newer verij", 2);
            }
            defines = map(own.get("defines"));
            for (Object state : (List<?>) content.get("states")) {
                steps.add(step(map(map(state).get("#meta")), map(state)));
            }
            if (content.get("loop") instanceof Long loop) {
                steps.add(step(map(own.get("closing")), steps.get(loop.intValue()).state()));
            } else if (own.containsKey("error")) {
                steps.add(step(map(own.get("error")), null));
            }
            exception = own.containsKey("error") ? (String) map(own.get("error")).get("exception") : null;
        } catch (RuntimeException malformed) {
            throw new Attempts.Stop(file + " is not a trace written by verij", 2);
        }
    }

    private static Map<?, ?> map(Object value) {
        return (Map<?, ?>) value;
    }

    private static Step step(Map<?, ?> meta, Map<?, ?> state) {
        List<Object> answers = ((List<?>) meta.get("choices")).stream().map(each -> (Object) map(each).get("value")).toList();
        return new Step(answers, meta.containsKey("deadlock"), state);
    }

    /** Only the choices are written: {@code verij simulate} works the states out again. */
    static void write(Path file, String model, List<List<Map<String, Object>>> choices, Map<String, Object> error) throws IOException {
        Map<String, Object> own = new HashMap<>(Map.of("version", VERSION, "model", model.replace('$', '.'), "defines", Map.of()));
        if (error != null) {
            own.put("error", error);
        }
        List<Object> states = new ArrayList<>();
        for (List<Map<String, Object>> each : choices) {
            states.add(Map.of("#meta", Map.of("index", states.size(), "choices", each)));
        }
        Path draft = file.resolveSibling("." + file.getFileName() + ".part");
        Files.writeString(draft, Json.write(Map.of("#meta", Map.of("format", "ITF", "verij", own), "vars", List.of(), "states", states)));
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }
}
