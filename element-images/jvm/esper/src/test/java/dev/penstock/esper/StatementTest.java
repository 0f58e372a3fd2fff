package dev.penstock.esper;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.penstock.core.Unusable;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatementTest {
    private static void assertRefused(String epl, String reason) {
        String message = assertThrows(Unusable.class, () -> new Rig(epl, null, "x:string"))
                .getMessage();
        assertTrue(message.contains(reason), message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            select System.getProperty('java.version') as x from input              | `getProperty`
            select id.getClass().getName() as x from input                         | `getClass`
            select id.`getClass`() as x from input                                 | getClass
            select id.class.name as x from input                                   | `.class`
            select id.trim().getClass as x from input                              | `.getClass`
            select (id).`getClass`.name as x from input                            | getClass
            select v as getClass, id.getClass.name as x from input                 | `.getClass`
            select parts[0].classLoader as x from input                            | `.classLoader`
            select id.wait as x from input                                         | `.wait`
            select (id).Class.name as x from input                                 | `.Class`
            select `id.class.name` as x from input                                 | may hold only
            select id\\.class as x from input                                      | escaped name
            select id?.name as x from input                                        | dynamic property
            select new java.lang.StringBuilder() as x from input                   | `new java.lang.StringBuilder`
            select java.util.Locale.ROOT.language as x from input                  | not valid EPL
            select String.format('a') as x from input                              | not valid EPL
            select cast(id, java.lang.StringBuilder) as x from input               | not valid EPL
            select current_evaluation_context().runtimeURI as x from input         | current_evaluation_context
            select id as x from input#expr(id.hashCode() > 0)                      | `hashCode`
            select id as x from input; select id.intern() as x from input          | `intern`
            import java.util.*; select id as x from input                          | `import`
            @Name('a') select id as x from input                                   | annotation
            expression string js:f() [ 'a' ] select f() as x from input            | script
            inlined_class \"""public class A {}\""" select id as x from input      | inlined class
            create dataflow d BeaconSource -> s {}                                 | dataflow
            create schema s as java.lang.Object                                    | create schema
            select id as x from input, sql:db ['select 1']                         | database
            select id as x from input, method:Math.abs(1)                          | method as a stream
            """)
    void nothingButTheQueryLanguageRuns(String epl, String reason) {
        assertRefused(epl, reason);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            select id from input       | the statement's columns are [id]
            select v as x from input   | declares `x` as string, but the statement gives a Long
            select idd as x from input | 'idd'
            selec                      | not valid EPL
            select 'a as x from input  | step `it`
            // nothing                 | empty
            """)
    void aMistakeIsNamed(String epl, String reason) {
        assertRefused(epl, reason);
    }

    @Test
    void sizeAndNestingAreBounded() {
        assertRefused("select " + "(".repeat(40) + "id" + ")".repeat(40) + " as x from input", "32 deep");
        assertRefused("select id as x from input" + " ".repeat(20_000), "longer than");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            select Math.abs(v - 5) as x from input(id.startsWith('b'))                              | 3.0
            select parts.sumOf(p => p.w) + parts[0].w as x from input(v = 2)                        | 5.0
            select stamped.getSecondOfMinute() as x from input where v > prior(1, v)                | 8.0
            select max(v) as x from input#length(2) having count(*) = 2                             | 2.0
            select x from input match_recognize (measures B.v as x pattern (A B) define B as B.v > A.v) | 2.0
            create context c partition by id from input; context c select count(*) as x from input(v = 2) | 1.0
            insert into big select v from input(v > 1); select v as x from big                      | 2.0
            """)
    void theQueryLanguageRuns(String epl, String result) {
        assertEquals(
                List.of(result),
                new Rig(epl, null, "x:float").send(7, "a", 1).send(8, "b", 2).end());
    }

    @Test
    void aTextStaysText() {
        Rig rig = new Rig("select ('a\\\\u0022+1+\\\\u0022 */ \"').length() as x from input", null, "x:integer");
        assertEquals(List.of("21"), rig.send(1, "a", 1).end());
    }
}
