import com.sun.source.tree.*;
import com.sun.source.util.JavacTask;
import java.io.*;
import java.net.URI;
import java.util.*;
import java.util.stream.Collectors;
import javax.tools.*;

/** Prints javac's tree for the expression on each line of its input, or "error". */
public class Trees {
    public static void main(String[] arguments) throws IOException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        StandardJavaFileManager files = javac.getStandardFileManager(null, null, null);
        for (String line : new BufferedReader(new InputStreamReader(System.in)).lines().toList()) {
            JavaFileObject file = new SimpleJavaFileObject(URI.create("string:///T.java"), JavaFileObject.Kind.SOURCE) {
                @Override
                public CharSequence getCharContent(boolean lenient) {
                    return "class T { Object o = " + line + "; }";
                }
            };
            DiagnosticCollector<JavaFileObject> errors = new DiagnosticCollector<>();
            CompilationUnitTree unit = ((JavacTask) javac.getTask(null, files, errors, null, null, List.of(file))).parse().iterator().next();
            boolean isValid = errors.getDiagnostics().isEmpty();
            System.out.println(isValid ? text(((VariableTree) ((ClassTree) unit.getTypeDecls().get(0)).getMembers().get(0)).getInitializer()) : "error");
        }
    }

    private static String node(Object head, Tree... parts) {
        return "(" + head + Arrays.stream(parts).map(part -> " " + text(part)).collect(Collectors.joining()) + ")";
    }

    private static String text(Tree tree) {
        if (tree instanceof LiteralTree t) {
            // javac folds a minus sign into a whole number.
            return t.toString().startsWith("-") ? "(UNARY_MINUS " + t.toString().substring(1) + ")" : t.toString();
        }
        if (tree instanceof ParenthesizedTree t) return node("()", t.getExpression());
        if (tree instanceof UnaryTree t) return node(t.getKind(), t.getExpression());
        if (tree instanceof BinaryTree t) return node(t.getKind(), t.getLeftOperand(), t.getRightOperand());
        if (tree instanceof AssignmentTree t) return node("=", t.getVariable(), t.getExpression());
        if (tree instanceof CompoundAssignmentTree t) return node(t.getKind(), t.getVariable(), t.getExpression());
        if (tree instanceof ConditionalExpressionTree t) return node("?", t.getCondition(), t.getTrueExpression(), t.getFalseExpression());
        if (tree instanceof TypeCastTree t) return node("cast " + t.getType(), t.getExpression());
        if (tree instanceof InstanceOfTree t) return node("instanceof " + t.getType(), t.getExpression());
        if (tree instanceof ArrayAccessTree t) return node("[]", t.getExpression(), t.getIndex());
        if (tree instanceof MemberSelectTree t) return node("." + t.getIdentifier(), t.getExpression());
        if (tree instanceof MemberReferenceTree t) return node("::" + t.getName(), t.getQualifierExpression());
        if (tree instanceof LambdaExpressionTree t) return node("lambda " + t.getParameters().size(), t.getBody());
        if (tree instanceof NewClassTree t) return node("new " + t.getIdentifier(), t.getArguments().toArray(new Tree[0]));
        if (tree instanceof MethodInvocationTree t) {
            return node("call " + text(t.getMethodSelect()), t.getArguments().toArray(new Tree[0]));
        }
        return tree.toString();
    }
}
