"""Bad input gets a position, a stable code and a remedy."""

import random
import re

import pytest
from commands import CASES, HIGHWAY, ROOT, answer, refusal, run

# Members of the model class, with » where the message must point; the code; words of the message or the remedy.
_INVALID_JAVA = [
    ("int speed; void transition() { »sped++; }", "unknown-name", "did you mean speed?"),
    ("void transition() { VeriJ.»NDchoice(); }", "unknown-member", "did you mean NDChoice?"),
    ("class Car { int speed; } Car c; void transition() { c.»Speed = 1; }", "unknown-member", "did you mean speed?"),
    ("»Strng s; void transition() { }", "unknown-name", "did you mean String?"),
    ("»Predicate<M> p; void transition() { }", "unknown-name", "import java.util.function.Predicate;"),
    ("void transition() { »assume(true); }", "unknown-member", "write VeriJ.assume"),
    ("int x; void transition() { x = »1.5; }", "type", "cast it: (int)"),
    ("int x; void transition() { if (»x) { } }", "type", "expected boolean"),
    ("int x; void transition() { x = x »&& true; }", "type", "&& does not apply to int and boolean"),
    ('List<Integer> xs; void transition() { xs.»add("a"); }', "arguments", "add(E)"),
    ("List<Integer> xs; int x; void transition() { x = xs»[0]; }", "type", ".get(index)"),
    ("List<String> xs = »new ArrayList<Integer>(); void transition() { }", "type", "expected List<String>"),
    ("final int x = 1; void transition() { »x = 2; }", "final", "cannot be assigned"),
    ("void transition() { int n = 0; n++; Runnable r = () -> VeriJ.assume(»n > 0); }", "final", "must not change"),
    ("int x; static void f() { »x++; } void transition() { }", "static-context", "static"),
    ("int x; void transition() { int y; if (x > 0) y = 1; x = »y; }", "unassigned", "may not have a value"),
    ("int »f(int a) { if (a > 0) return 1; } void transition() { }", "missing-return", "without returning"),
    ("void transition() { int a = 0; int »a = 1; }", "duplicate", "already"),
    ("enum E { A, B } E e; int x; void transition() { x = »switch (e) { case A -> 1; }; }", "switch", "every case"),
    (
        "enum E { LEFT } E e; void transition() { switch (e) { case »LEFF -> { } } }",
        "unknown-name",
        "did you mean LEFT?",
    ),
    ("void transition() { »break; }", "jump", "nowhere"),
    (
        "interface I { int f(); } class »C implements I { } void transition() { }",
        "inheritance",
        "does not implement f()",
    ),
    ("class »A extends B { } class B extends A { } void transition() { }", "inheritance", "itself"),
    ("@Override public String »tostring() { return null; } void transition() { }", "inheritance", "overrides nothing"),
    ("void f(int a, long b) { } void f(long a, int b) { } void transition() { »f(1, 1); }", "ambiguous-call", "both"),
    ("int x; void transition() { x = 1» }", "syntax", "expected ';'"),
    ("int x; void transition() { x = (1 + »); }", "syntax", "expected an expression"),
    ("int x; void transition() { »x + 1; }", "syntax", "not a statement"),
    ("int x; void transition() { x = 1 »\u2212 2; }", "syntax", "U+2212"),
    ('void transition() { VeriJ.event(»"open); }', "syntax", "not closed"),
    ("int x = »09; void transition() { }", "syntax", "octal"),
    ("»@Controller int x; void transition() { }", "annotation", "a method"),
    ("»@Range(min = 0, maximum = 3) int x; void transition() { }", "annotation", "max"),
    ("»@Controler void transition() { }", "unknown-name", "did you mean Controller?"),
]
_OUTSIDE_THE_SUBSET = [
    ("»HashMap<Integer, Integer> m; void transition() { }", "unsupported", "array indexed by the key"),
    ("double d; void transition() { d = Math.»random(); }", "unsupported", "VeriJ.random"),
    ("List<Integer> xs; void transition() { xs.»stream(); }", "unsupported", "use a loop"),
    ("void transition() { »try { } finally { } }", "unsupported", "error of the model"),
    ("class L extends »ArrayList<Integer> { } void transition() { }", "unsupported", "keep a List in a field"),
    ("Integer a = 1, b = 1; boolean same; void transition() { same = a »== b; }", "unsupported", "equals"),
    (
        "record P(int x) { } P p = new P(1); boolean b; void transition() { b = p »== new P(1); }",
        "unsupported",
        "equals",
    ),
    ("static int n = VeriJ.»random(0, 1); void transition() { }", "side-effect", "static initialiser"),
    (
        "static int n; static class A { static { »n = 1; } } void transition() { }",
        "initialiser",
        "depends on when it runs",
    ),
    (
        "static int n; static class A { static int m = n; } void transition() { »n++; }",
        "initialiser",
        "depends on when",
    ),
    ("double d; void transition() { d = VeriJ.»gaussian(0, 1); }", "continuous", "verij simulate"),
    ("int x; void transition() { x = VeriJ.race(1, 2) + VeriJ.»random(0, 1); }", "model-kind", "race"),
    ("»M() { VeriJ.assume(false); } void transition() { }", "no-initial-state", "no initial state"),
    (
        "ArrayDeque<Integer> q = new ArrayDeque<>(List.of(1)); void transition() { »for (int n : q) q.poll(); }",
        "unsupported",
        "copy",
    ),
]


@pytest.mark.parametrize(("members", "code", "words"), _INVALID_JAVA + _OUTSIDE_THE_SUBSET)
def test_refusal(write_model, members, code, words):
    found = refusal("states", write_model(members.replace("»", "")))
    assert (found["code"], found["file"], found["line"], found["column"]) == (code, "M.java", 3, members.index("»") + 1)
    assert words in f"{found['message']} {found['help']}" and found["help"]


def test_javac_draws_the_same_line(judge, write_model):
    for cases, is_valid in ((_INVALID_JAVA, False), (_OUTSIDE_THE_SUBSET, True)):
        for members, *_ in cases:
            folder = write_model(members.replace("»", ""))
            assert ("javac" not in str(judge(folder, "M", -1).rejection)) == is_valid, members


def test_several_errors_are_reported_at_once_without_follow_up_errors(write_model):
    model = write_model("void transition() {\n Foo a = 1;\n a.x = 2;\n int b = true;\n b++;\n }\n void f() { g(); }")
    assert [each["line"] for each in answer("states", model, status=2)["diagnostics"]] == [4, 6, 9]


def test_the_text_shows_the_line_and_marks_the_column(write_model):
    model = write_model("\tint x;\n\tvoid transition() { x = y; }")
    assert run("states", model).stderr.splitlines()[:3] == [
        f"{model / 'M.java'}:4:26: error[unknown-name]: there is no variable or class named y",
        "        void transition() { x = y; }",
        "                                ^",
    ]


@pytest.mark.parametrize(
    ("define", "words"),
    [
        ("LENGHT=3", "did you mean LENGTH?"),
        ("LENGTH=2.5", "type int"),
        ("SWERVES=1", "SWERVES=true"),
        ("LENGTH=", "empty"),
        ("LENGTH=010", "octal"),
    ],
)
def test_bad_parameter(define, words):
    found = refusal("states", HIGHWAY, "-D", define)
    assert found["code"] == "parameter" and words in f"{found['message']} {found['help']}"


def test_parameters_of_every_type(write_model):
    model = write_model("""enum Mode { A, B } static final Mode MODE = Mode.A; static final long BIG = 1;
        static final double RATE = 1; static final char KEY = 'a'; static final float PART = 1;
        static final int N = 1, TWICE = 2 * N; void transition() { }""")
    given = ["MODE=B", "BIG=5000000000", "RATE=1e-3", "KEY='z'", "PART=0.5", "M.N=-4"]
    formula = "MODE == Mode.B && BIG == 5000000000L && RATE == 0.001 && KEY == 'z' && PART == 0.5 && TWICE == -8"
    assert answer("check", model, *(word for each in given for word in ("-D", each)), "-p", formula)["results"][0][
        "holds"
    ]


def test_the_model_class_is_picked_with_main(write_model):
    write_model("void transition() { }", name="A")
    model = write_model("boolean b; void transition() { b = true; }", name="B")
    assert refusal("states", model)["help"] == "pick one with --main: A, B"
    assert answer("states", model, "--main", "B")["states"] == 2


def _mutated(chance, text):
    tokens = re.findall(r"\w+|\s+|.", text)
    for _ in range(chance.randint(1, 2)):
        place, other = chance.randrange(len(tokens)), chance.choice(tokens)
        tokens[place : place + chance.choice([0, 1, 1, 3])] = chance.choice([[], [other], [other]])
    return "".join(tokens[: chance.randrange(len(tokens))] if chance.random() < 0.05 else tokens)


def _assert_no_crash(*arguments):
    result = run(*arguments, "--max-depth", 50, "--max-capacity", 16, "--max-iterations", 500)
    assert result.exit_code in (0, 1) or (result.exit_code in (2, 3) and "error[" in result.stderr)


def fuzz_sources(folder, seeds):
    files = sorted([*(ROOT / "tests" / "models").glob("*/M.java"), *CASES.glob("java-[a-p]*/*.java")])
    for seed in seeds:
        chance = random.Random(seed)
        (folder / "M.java").write_text(_mutated(chance, chance.choice(files).read_text()))
        _assert_no_crash("simulate", folder / "M.java", "--steps", 2, "--seed", 0)


def fuzz_formulas(seeds):
    formulas = [
        "AG (total() >= 2 => E[favourite.balance < 3 U[0,2] !deadlock && init])",
        "(AF<=3 forall(a -> a.balance > 0, accounts)) <=> A[accounts.get(0) == favourite W EX total() = 1]",
    ]
    for seed in seeds:
        chance = random.Random(seed)
        _assert_no_crash("check", CASES / "java-aliasing", "-p", _mutated(chance, chance.choice(formulas)))


def fuzz_stored_files(folder, seeds):
    formats = ROOT / "tests" / "formats"
    for seed in seeds:
        chance = random.Random(seed)
        option, name = chance.choice([("--trace", "v1.itf.json")] * 4 + [("--controller", "v1.controller.json")])
        (folder / name).write_text(_mutated(chance, (formats / name).read_text()))
        _assert_no_crash("simulate", formats / "Depot.java", option, folder / name)


def test_mutated_sources_never_crash(tmp_path):
    fuzz_sources(tmp_path, range(250))


def test_mutated_formulas_never_crash():
    fuzz_formulas(range(100))


def test_mutated_traces_and_controllers_never_crash(tmp_path):
    fuzz_stored_files(tmp_path, range(80))
