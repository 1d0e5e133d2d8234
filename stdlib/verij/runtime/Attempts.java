package verij.runtime;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** The tries at one step. It repeats the answers of a dropped try as far as they can still lead somewhere. */
final class Attempts implements Source {
    /** Gives new answers. */
    interface Player {
        int answer(Question question, IntPredicate isOpen);

        double real(String label, double low, double high);
    }

    /** Thrown through the model to end the run with a message and an exit status. */
    static final class Stop extends Error {
        private static final long serialVersionUID = 1;
        final int status;

        Stop(String message, int status) {
            super(message, null, false, false);
            this.status = status;
        }
    }

    final List<Map<String, Object>> choices = new ArrayList<>();
    final List<String> remarks = new ArrayList<>();
    private final Set<List<Object>> dropped = new HashSet<>();
    private final Player player;
    private final List<Object> answers;

    Attempts(List<Object> planned, Player player) {
        this.answers = new ArrayList<>(planned);
        this.player = player;
    }

    List<Object> answers() {
        return List.copyOf(answers);
    }

    /** Notes that the try was dropped. False if no other is left. */
    boolean retreat() {
        answers.subList(choices.size(), answers.size()).clear();
        dropped.add(answers());
        choices.clear();
        remarks.clear();
        return !answers.isEmpty() && answers.remove(answers.size() - 1) != null;
    }

    @Override
    public int answer(Question question) {
        if (choices.size() == answers.size()) {
            IntPredicate isOpen = value -> question.allows(value) && !isDropped(question.typed(value));
            Choices.assume(IntStream.rangeClosed(question.min(), question.max()).anyMatch(isOpen));
            answers.add(question.typed(player.answer(question, isOpen)));
        }
        Object answer = record(question.label());
        long value = answer instanceof Boolean truth ? (truth ? 1 : 0) : ((Number) answer).longValue();
        if (!question.allows(value) || !question.typed((int) value).equals(answer)) {
            throw new Stop("the choice \"" + question.label() + "\" cannot be " + answer, 2);
        }
        return (int) value;
    }

    @Override
    public double real(String label, double low, double high) {
        if (choices.size() == answers.size()) {
            answers.add(player.real(label, low, high));
        }
        if (record(label) instanceof Number number) {
            return number.doubleValue();
        }
        throw new Stop("the choice \"" + label + "\" needs a number", 2);
    }

    @Override
    public void remark(String text) {
        remarks.add(text);
    }

    private boolean isDropped(Object next) {
        List<Object> extended = new ArrayList<>(answers);
        extended.add(next);
        return dropped.contains(extended);
    }

    private Object record(String label) {
        Object answer = answers.get(choices.size());
        choices.add(Map.of("label", String.valueOf(label), "value", answer));
        return answer;
    }
}
