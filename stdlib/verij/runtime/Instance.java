package verij.runtime;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import verij.Scene;

/** A model with classes of its own, so that its static fields start afresh and its assertions are on. */
final class Instance extends ClassLoader {
    private final String modelName;
    private final List<Class<?>> classes = new ArrayList<>();
    private Object model;

    Instance(String modelName, ClassLoader classPath) {
        super(classPath);
        this.modelName = modelName;
        setDefaultAssertionStatus(true);
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        Class<?> known = findLoadedClass(name);
        if (known != null || name.matches("(java|javax|jdk|sun|verij)\\..*")) {
            return known != null ? known : super.loadClass(name, resolve);
        }
        try (InputStream file = getParent().getResourceAsStream(name.replace('.', '/') + ".class")) {
            if (file == null) {
                throw new ClassNotFoundException(name);
            }
            byte[] code = file.readAllBytes();
            classes.add(defineClass(name, code, 0, code.length));
            return classes.get(classes.size() - 1);
        } catch (IOException cause) {
            throw new ClassNotFoundException(name, cause);
        }
    }

    Object model() {
        return model;
    }

    List<Class<?>> classes() {
        return List.copyOf(classes);
    }

    /** Runs the constructor the first time, and then {@code transition()}. Returns what the model threw, or null. */
    Throwable step() throws ReflectiveOperationException {
        try {
            if (model == null) {
                Constructor<?> constructor = loadClass(modelName).getDeclaredConstructor();
                constructor.setAccessible(true);
                model = constructor.newInstance();
            } else {
                method("transition").invoke(model);
            }
            return null;
        } catch (InvocationTargetException thrown) {
            return thrown.getCause();
        }
    }

    List<String> picture() throws ReflectiveOperationException {
        try {
            method("draw", Scene.class).invoke(model, new Scene());
        } catch (NoSuchMethodException drawsNothing) {
            return List.of();
        }
        return Canvas.takeLines();
    }

    private Method method(String name, Class<?>... parameters) throws NoSuchMethodException {
        for (Class<?> owner = model.getClass(); owner != null; owner = owner.getSuperclass()) {
            for (Method method : owner.getDeclaredMethods()) {
                if (method.getName().equals(name) && List.of(method.getParameterTypes()).equals(List.of(parameters))) {
                    method.setAccessible(true);
                    return method;
                }
            }
        }
        Method inherited = model.getClass().getMethod(name, parameters);
        inherited.setAccessible(true);
        return inherited;
    }
}
