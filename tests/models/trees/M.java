import verij.*;

/** A search tree that recursion builds, and an immutable list whose tails are shared. */
public class M {
    static class Tree { int key; Tree left, right; Tree(int key) { this.key = key; } }
    record Cons(int head, Cons tail) { }

    Tree root;
    Cons log, older;

    static Tree insert(Tree tree, int key) {
        if (tree == null) return new Tree(key);
        if (key < tree.key) tree.left = insert(tree.left, key);
        else if (key > tree.key) tree.right = insert(tree.right, key);
        return tree;
    }

    static int size(Tree tree) { return tree == null ? 0 : 1 + size(tree.left) + size(tree.right); }

    void transition() {
        int before = size(root);
        int key = VeriJ.random(0, 3);
        root = insert(root, key);
        if (size(root) > before) {
            older = log;
            log = new Cons(key % 2, log);
        }
    }
}
