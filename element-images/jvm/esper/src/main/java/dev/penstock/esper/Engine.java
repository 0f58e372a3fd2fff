package dev.penstock.esper;

import com.espertech.esper.common.client.EventBean;
import com.espertech.esper.common.client.EventType;
import com.espertech.esper.common.client.configuration.Configuration;
import com.espertech.esper.common.client.hook.exception.ExceptionHandler;
import com.espertech.esper.common.client.hook.exception.ExceptionHandlerFactory;
import com.espertech.esper.common.client.hook.exception.ExceptionHandlerFactoryContext;
import com.espertech.esper.runtime.client.EPDeployException;
import com.espertech.esper.runtime.client.EPRuntime;
import com.espertech.esper.runtime.client.EPRuntimeProvider;
import com.espertech.esper.runtime.client.EPStatement;
import com.espertech.esper.runtime.internal.kernel.service.EPRuntimeSPI;
import dev.penstock.core.Pod;
import dev.penstock.core.Unusable;
import java.util.ArrayList;
import java.util.List;
import java.util.TimeZone;
import java.util.UUID;

/** A statement at work in Esper, on a clock of milliseconds that only we move. */
final class Engine implements AutoCloseable {
    /** The rows that an event or a timer led to, and why the statement failed on it, or null. */
    record Outcome(List<Object[]> rows, String failure) {}

    /** Esper catches what a statement throws, and tells only a handler that it makes itself. */
    public static final class Failures implements ExceptionHandlerFactory {
        private static final ThreadLocal<String> LAST = new ThreadLocal<>();

        @Override
        public ExceptionHandler getHandler(ExceptionHandlerFactoryContext unused) {
            return context -> LAST.set(Pod.explain(context.getThrowable()));
        }
    }

    private final Statement statement;
    private final EPRuntime runtime;
    private final EPStatement last;
    private final List<EventBean> results = new ArrayList<>();

    Engine(Statement statement, long start) {
        this.statement = statement;
        Configuration configuration = statement.configuration();
        configuration.getRuntime().getThreading().setInternalTimerEnabled(false);
        configuration.getRuntime().getExpression().setTimeZone(TimeZone.getTimeZone("UTC"));
        configuration.getRuntime().getExceptionHandling().addClass(Failures.class);
        runtime = EPRuntimeProvider.getRuntime(UUID.randomUUID().toString(), configuration);
        runtime.getEventService().advanceTime(start);
        try {
            EPStatement[] all =
                    runtime.getDeploymentService().deploy(statement.compiled).getStatements();
            last = all[all.length - 1];
        } catch (EPDeployException why) {
            runtime.destroy();
            throw new Unusable("`statement` cannot start: " + why.getMessage());
        }
        last.addListener(
                (entering, leaving, source, owner) -> results.addAll(entering == null ? List.of() : List.of(entering)));
    }

    EventType resultType() {
        return last.getEventType();
    }

    /** Null if there is none. */
    Long nextTimer() {
        return runtime.getEventService().getNextScheduledTime();
    }

    /** Null if there is none. */
    Long lastTimer() {
        return ((EPRuntimeSPI) runtime)
                .getServicesContext()
                .getSchedulingService()
                .getFurthestTimeHandle();
    }

    Outcome ring(long time) {
        return outcomeOf(() -> runtime.getEventService().advanceTime(time));
    }

    Outcome send(long time, Object[] values) {
        return outcomeOf(() -> {
            if (time > runtime.getEventService().getCurrentTime()) {
                runtime.getEventService().advanceTime(time);
            }
            runtime.getEventService().sendEventMap(Types.toEsper(statement.input, values), Statement.EVENT_TYPE);
        });
    }

    private Outcome outcomeOf(Runnable action) {
        List<Object[]> rows = new ArrayList<>(0);
        Failures.LAST.set(null);
        try {
            action.run();
            results.forEach(result -> rows.add(row(result)));
        } catch (RuntimeException | StackOverflowError why) {
            Failures.LAST.set(Pod.explain(why));
        }
        results.clear();
        return new Outcome(rows, Failures.LAST.get());
    }

    private Object[] row(EventBean result) {
        return statement.columns.stream()
                .map(column -> Types.fromEsper(column, result.get(column.name())))
                .toArray();
    }

    @Override
    public void close() {
        runtime.destroy();
    }
}
