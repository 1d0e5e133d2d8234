package verij.runtime;

import java.util.Random;
import java.util.Scanner;
import java.util.function.IntPredicate;

/** The three modes, as far as they differ in who answers. */
final class Players {
    private Players() {
    }

    record Chance(Random random) implements Attempts.Player {
        @Override
        public int answer(Question question, IntPredicate isOpen) {
            int value = question.draw(random);
            while (!isOpen.test(value)) {
                value = (int) random.nextLong(question.min(), question.max() + 1L);
            }
            return value;
        }

        @Override
        public double real(String label, double low, double high) {
            return Source.random(random).real(label, low, high);
        }
    }

    record Person(Scanner input, Chance chance) implements Attempts.Player {
        @Override
        public int answer(Question question, IntPredicate isOpen) {
            while (question.min() < question.max()) {
                String text = ask(question.label(), question.isBoolean() ? "y or n" : question.min() + " to " + question.max());
                String number = question.isBoolean() ? text.replaceAll("^(y|yes|t|true)$", "1").replaceAll("^(n|no|f|false)$", "0") : text;
                if (text.equals("r")) {
                    return chance.answer(question, isOpen);
                }
                if (number.matches("-?\\d{1,10}") && question.allows(Long.parseLong(number)) && isOpen.test(Integer.parseInt(number))) {
                    return Integer.parseInt(number);
                }
                System.out.println("  that is not available");
            }
            return question.min();
        }

        @Override
        public double real(String label, double low, double high) {
            while (true) {
                String text = ask(label, "a real number");
                if (text.equals("r") || text.matches("-?\\d+(\\.\\d*)?")) {
                    return text.equals("r") ? chance.real(label, low, high) : Double.parseDouble(text);
                }
            }
        }

        private String ask(String label, String offer) {
            System.out.print("  " + label + " (" + offer + "; r random, q quit) > ");
            String text = input.hasNextLine() ? input.nextLine().strip().toLowerCase() : "q";
            if (text.equals("q")) {
                throw new Attempts.Stop("", 0);
            }
            return text;
        }
    }

    /** For a step whose answers are all planned. */
    record Nobody() implements Attempts.Player {
        @Override
        public int answer(Question question, IntPredicate isOpen) {
            throw unrecorded(question.label());
        }

        @Override
        public double real(String label, double low, double high) {
            throw unrecorded(label);
        }

        private static Attempts.Stop unrecorded(String label) {
            return new Attempts.Stop("the choice \"" + label + "\" was not recorded", 2);
        }
    }
}
