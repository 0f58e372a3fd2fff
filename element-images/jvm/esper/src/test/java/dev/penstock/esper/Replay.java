package dev.penstock.esper;

import com.espertech.esper.common.client.EPCompiled;
import com.espertech.esper.common.client.EventBean;
import com.espertech.esper.common.client.configuration.Configuration;
import com.espertech.esper.common.client.hook.exception.ExceptionHandler;
import com.espertech.esper.common.client.hook.exception.ExceptionHandlerFactory;
import com.espertech.esper.common.client.hook.exception.ExceptionHandlerFactoryContext;
import com.espertech.esper.compiler.client.CompilerArguments;
import com.espertech.esper.compiler.client.EPCompiler;
import com.espertech.esper.compiler.client.EPCompilerProvider;
import com.espertech.esper.runtime.client.EPEventService;
import com.espertech.esper.runtime.client.EPRuntime;
import com.espertech.esper.runtime.client.EPRuntimeProvider;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Runs what `penstock export --epl` wrote on a plain Esper, for e2e/epl. It reads a list of cases from standard input,
 * and prints for each the events of its runs, or why it failed.
 */
public final class Replay {
    public record Case(String module, List<String> outputs, List<Run> runs) {}

    /** Unless it `jumps`, the clock stops at every timer on its way. */
    public record Run(List<Sent> events, long end, boolean jumps) {}

    public record Sent(String stream, long time, Map<String, Object> event) {}

    /** By default, Esper only logs what a statement throws. */
    public static final class Rethrow implements ExceptionHandlerFactory {
        @Override
        public ExceptionHandler getHandler(ExceptionHandlerFactoryContext unused) {
            return context -> {
                throw new IllegalStateException(context.getEpl(), context.getThrowable());
            };
        }
    }

    private Replay() {}

    public static void main(String[] unused) throws Exception {
        ObjectMapper json = new ObjectMapper().enable(DeserializationFeature.USE_LONG_FOR_INTS);
        List<Object> outcomes = new ArrayList<>();
        for (Case each : json.readValue(System.in, Case[].class)) {
            try {
                EPCompiler compiler = EPCompilerProvider.getCompiler();
                EPCompiled compiled =
                        compiler.compile(compiler.parseModule(each.module), new CompilerArguments(new Configuration()));
                List<Object> results = new ArrayList<>();
                for (Run run : each.runs) {
                    results.add(play(compiled, each.outputs, run));
                }
                outcomes.add(results);
            } catch (Exception why) {
                outcomes.add(why + ", caused by " + why.getCause());
            }
        }
        json.writeValue(System.out, outcomes);
    }

    private static Map<String, List<Object>> play(EPCompiled compiled, List<String> outputs, Run run) throws Exception {
        Configuration configuration = new Configuration();
        configuration.getRuntime().getThreading().setInternalTimerEnabled(false);
        configuration.getRuntime().getExceptionHandling().addClass(Rethrow.class);
        EPRuntime runtime = EPRuntimeProvider.getRuntime(UUID.randomUUID().toString(), configuration);
        EPEventService service = runtime.getEventService();
        service.advanceTime(0);
        String id = runtime.getDeploymentService().deploy(compiled).getDeploymentId();
        Map<String, List<Object>> results = new LinkedHashMap<>();
        for (String name : outputs) {
            results.put(name, new ArrayList<>());
            runtime.getDeploymentService().getStatement(id, name).addListener((entering, leaving, source, owner) -> {
                for (EventBean event : entering) {
                    results.get(name).add(event.getUnderlying());
                }
            });
        }
        for (Sent sent : run.events) {
            advance(service, sent.time, run.jumps);
            service.sendEventMap(sent.event, sent.stream);
        }
        advance(service, run.end, run.jumps);
        runtime.destroy();
        return results;
    }

    private static void advance(EPEventService service, long time, boolean jumps) {
        if (jumps) {
            service.advanceTime(time);
        } else {
            service.advanceTimeSpan(time);
        }
    }
}
