package dev.penstock.esper;

import com.espertech.esper.common.client.EPCompiled;
import com.espertech.esper.common.client.EventType;
import com.espertech.esper.common.client.configuration.Configuration;
import com.espertech.esper.common.client.module.Module;
import com.espertech.esper.common.client.module.ModuleItem;
import com.espertech.esper.common.client.util.ClassForNameProvider;
import com.espertech.esper.compiler.client.CompilerArguments;
import com.espertech.esper.compiler.client.EPCompilerProvider;
import dev.penstock.core.Assembly;
import dev.penstock.core.Field;
import dev.penstock.core.Invocation;
import dev.penstock.core.Unusable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A step's EPL, compiled for its input and held against its {@code output}. */
final class Statement {
    static final String EVENT_TYPE = "input";

    final List<Field> input;
    final Assembly assembly;
    final List<Field> columns;
    final EPCompiled compiled;

    Statement(Invocation.Step step) {
        input = step.inputs().get(0).fields();
        assembly = new Assembly(step, step.outputs().get(0));
        columns = assembly.computed();
        try {
            compiled = compile(step.parameters().path("statement").asText());
            try (Engine trial = new Engine(this, 0)) {
                columns.forEach(column -> check(column, trial.resultType()));
            }
        } catch (Unusable why) {
            throw new Unusable("step `%s`: %s".formatted(step.name(), why.getMessage()));
        } catch (Exception | StackOverflowError why) {
            String message =
                    why instanceof StackOverflowError ? "it has too many operators in a row" : why.getMessage();
            // Esper ends its messages with the whole statement, which would bury them.
            String brief = String.valueOf(message)
                    .replaceAll("\\s+", " ")
                    .replaceFirst("(?i) \\[(select|insert|create|context|on|update) .*", "");
            throw new Unusable("step `%s`: `statement` is not valid EPL: %s".formatted(step.name(), brief));
        }
    }

    Configuration configuration() {
        Configuration configuration = new Configuration();
        configuration.getCommon().getImports().clear();
        Types.declare(EVENT_TYPE, input, configuration.getCommon());
        return configuration;
    }

    private EPCompiled compile(String text) throws Exception {
        Sandbox.checkText(text);
        Module module = EPCompilerProvider.getCompiler().parseModule(text);
        if (!module.getImports().isEmpty() || !module.getUses().isEmpty() || module.getName() != null) {
            Sandbox.refuse("`import`, `uses` or `module`");
        }
        module.getItems().removeIf(ModuleItem::isCommentOnly);
        if (module.getItems().isEmpty()) {
            throw new Unusable("`statement` is empty");
        }
        for (ModuleItem item : module.getItems()) {
            Sandbox.checkStatement(item.getExpression());
        }
        Configuration configuration = configuration();
        configuration
                .getCommon()
                .setTransientConfiguration(new HashMap<>(Map.of(ClassForNameProvider.NAME, Sandbox.CLASSES)));
        configuration.getCompiler().getScripts().setEnabled(false);
        configuration.getCompiler().getByteCode().setAllowInlinedClass(false);
        configuration.getCompiler().getByteCode().setThreadPoolCompilerNumThreads(0);
        return EPCompilerProvider.getCompiler().compile(module, new CompilerArguments(configuration));
    }

    private static void check(Field field, EventType result) {
        List<String> names = List.of(result.getPropertyNames());
        if (!names.contains(field.name())) {
            throw new Unusable("`output` has `%s`, but the statement's columns are %s; name one with `as`"
                    .formatted(field.name(), names));
        }
        Class<?> column = result.getPropertyType(field.name());
        if (column != null && !Types.fits(column, field)) {
            throw new Unusable(
                    "`output` declares `%s` as %s, but the statement gives a %s; change its `type`, or `cast` it"
                            .formatted(field.name(), field.type(), column.getSimpleName()));
        }
    }
}
