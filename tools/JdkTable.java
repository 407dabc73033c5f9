// Prints the signatures of the running JDK's public classes (25 or later), for the symbol table:
//
//     java tools/JdkTable.java > src/analysis/metrics/symbols/jdk.txt
//
// src/analysis/metrics/symbols/jdk.rs describes the format.

import java.io.*;
import java.lang.classfile.ClassFile;
import java.lang.invoke.MethodType;
import java.lang.module.ModuleDescriptor;
import java.lang.reflect.*;
import java.net.URI;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;

public class JdkTable {
    /** Packages whose classes are listed without their members, which would double the table. */
    static final String NAMES_ONLY =
        "(java\\.(awt|applet|lang\\.(classfile|constant|foreign))|javax\\.(swing|sound|print|imageio"
            + "|accessibility|smartcardio|sql\\.rowset|xml\\.crypto)|org\\.w3c\\.dom\\.(html|css))(\\..*)?";

    public static void main(String[] arguments) throws Exception {
        var classes = new TreeMap<String, Class<?>>();
        var root = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules");
        for (Module module : ModuleLayer.boot().modules()) {
            for (ModuleDescriptor.Exports export : module.getDescriptor().exports()) {
                String name = export.source();
                if (export.isQualified() || !name.matches("(javax?|org)\\..*")) continue;
                try (var files = Files.list(root.resolve(module.getName()).resolve(name.replace('.', '/')))) {
                    for (Path file : files.toList()) {
                        String simple = file.getFileName().toString();
                        if (!simple.endsWith(".class")) continue;
                        Class<?> found = Class.forName(module, name + "." + simple.replace(".class", ""));
                        if (found != null && isVisible(found)) addWithAncestors(found, classes);
                    }
                }
            }
        }
        classes.values().forEach(JdkTable::print);
    }

    static boolean isVisible(int modifiers) {
        return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
    }

    static boolean isVisible(Class<?> type) {
        return type == null || isVisible(type.getModifiers()) && isVisible(type.getEnclosingClass());
    }

    static void addWithAncestors(Class<?> type, Map<String, Class<?>> classes) {
        if (type == null || classes.put(type.getName(), type) != null) return;
        addWithAncestors(type.getSuperclass(), classes);
        addWithAncestors(type.getEnclosingClass(), classes);
        for (Class<?> implemented : type.getInterfaces()) addWithAncestors(implemented, classes);
    }

    static void print(Class<?> type) {
        String from = type.getPackageName();
        var supertypes = Stream.concat(
            Stream.ofNullable(type.getGenericSuperclass()), Stream.of(type.getGenericInterfaces()));
        System.out.println(
            (type.isInterface() ? "I " : "C ") + type.getName() + variables(type, from)
                + supertypes.map(parent -> " " + spell(parent, from)).collect(Collectors.joining()));
        if (from.matches(NAMES_ONLY)) return;

        var members = new LinkedHashSet<String>();
        for (Field field : type.getDeclaredFields()) {
            if (isVisible(field.getModifiers())) {
                members.add("\tf " + field.getName() + " " + spell(field.getGenericType(), from));
            }
        }
        for (Method method : inDeclaredOrder(type)) {
            int modifiers = method.getModifiers();
            if (!isVisible(modifiers) || method.isSynthetic()) continue;
            String kind = Modifier.isStatic(modifiers) ? "s" : Modifier.isAbstract(modifiers) ? "a" : "m";
            members.add("\t" + kind + " " + method.getName() + variables(method, from)
                + "(" + spell(method.getGenericParameterTypes(), from) + ")"
                + (method.isVarArgs() ? "*" : "") + spell(method.getGenericReturnType(), from));
        }
        members.forEach(System.out::println);
    }

    /** The order decides between overloads that fit equally well. */
    static List<Method> inDeclaredOrder(Class<?> type) {
        try (var file = type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
            List<String> order = ClassFile.of().parse(file.readAllBytes()).methods().stream()
                .map(method -> method.methodName().stringValue() + method.methodType().stringValue()).toList();
            return Stream.of(type.getDeclaredMethods()).sorted(Comparator.comparing(method -> order.indexOf(
                method.getName() + MethodType.methodType(method.getReturnType(), method.getParameterTypes())
                    .descriptorString()))).toList();
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    static String variables(GenericDeclaration declaration, String from) {
        if (declaration.getTypeParameters().length == 0) return "";
        return Stream.of(declaration.getTypeParameters()).map(variable -> {
            Type bound = variable.getBounds()[0];
            if (bound instanceof ParameterizedType generic) bound = generic.getRawType();
            return variable.getName() + (bound == Object.class ? "" : ":" + spell(bound, from));
        }).collect(Collectors.joining(",", "<", ">"));
    }

    static String spell(Type[] types, String from) {
        return Stream.of(types).map(type -> spell(type, from)).collect(Collectors.joining(","));
    }

    static String spell(Type type, String from) {
        if (type instanceof ParameterizedType generic) {
            Type[] given = generic.getActualTypeArguments();
            return spell(generic.getRawType(), from) + (given.length == 0 ? "" : "<" + spell(given, from) + ">");
        }
        if (type instanceof GenericArrayType array) return "[" + spell(array.getGenericComponentType(), from);
        if (type instanceof WildcardType wildcard) {
            if (wildcard.getLowerBounds().length > 0) return "-" + spell(wildcard.getLowerBounds(), from);
            return wildcard.getUpperBounds()[0] == Object.class ? "?" : "+" + spell(wildcard.getUpperBounds(), from);
        }
        if (!(type instanceof Class<?> plain)) return type.getTypeName();
        if (plain.isArray()) return "[" + spell(plain.getComponentType(), from);
        String home = plain.getPackageName();
        boolean isNear = !plain.isPrimitive() && (home.equals(from) || home.equals("java.lang"));
        return isNear ? plain.getName().substring(home.length() + 1) : plain.getName();
    }
}
